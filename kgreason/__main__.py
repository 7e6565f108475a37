from kgreason.cli import main

raise SystemExit(main())
