"""The `kgreason` command. Exit status: 0 done, 1 some input failed, 2 wrong usage."""

import os
import sys
from collections.abc import Sequence

from kgreason.cli.arguments import parse_arguments
from kgreason.cli.console import complain, console
from kgreason.errors import KgreasonError


def main(arguments: Sequence[str] | None = None) -> int:
    options = parse_arguments(arguments)
    try:
        with console():
            failed = options.run(options)
            sys.stdout.flush()
    except KgreasonError as error:
        complain(str(error))
        return 1
    except KeyboardInterrupt:
        complain("interrupted; finished work is kept")
        return 130
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 1 if failed else 0
