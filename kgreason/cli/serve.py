"""`serve`."""

import os
from argparse import Namespace

from kgreason.cli.arguments import Commands, number
from kgreason.cli.console import say, say_json
from kgreason.cli.options import add_analysis_options, load_reasoner
from kgreason.errors import KgreasonError
from kgreason.store import open_store


def register(commands: Commands) -> None:
    parser = commands.add("serve", serve, "serve the web page and the REST API")
    parser.add_argument(
        "--port",
        type=number(int, 0, 65535),
        default=8000,
        metavar="N",
        help="default: %(default)s; 0 takes any free one",
    )
    parser.add_argument(
        "--host",
        default="127.0.0.1",
        help="default: %(default)s; any but a loopback address needs KGREASON_TOKEN",
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="another name that clients call the server by; needs KGREASON_TOKEN",
    )
    add_analysis_options(parser)


def serve(options: Namespace) -> None:
    from kgreason.server.app import create_app
    from kgreason.server.guards import Access
    from kgreason.server.listener import listen, server_for

    token = os.environ.get("KGREASON_TOKEN", "").strip() or None
    if token and not (token.isascii() and token.isprintable()):
        raise KgreasonError("KGREASON_TOKEN must fit in a header: use ASCII letters and digits")
    if options.allow_host and not token:
        raise KgreasonError(
            "--allow-host lets others in: set KGREASON_TOKEN to a long secret first"
        )
    access = Access(token, frozenset(map(str.lower, [options.host, *options.allow_host])))
    with (
        listen(options.host, options.port, public=bool(token)) as listener,
        open_store(options.store) as store,
    ):
        server = server_for(create_app(store, load_reasoner(options, store), access))
        host = f"[{options.host}]" if ":" in options.host else options.host
        url = f"http://{host}:{listener.getsockname()[1]}/"
        if options.format == "jsonl":
            say_json({"url": url})
        else:
            say(f"Serving on {url} (Ctrl+C stops it)")
        server.run([listener])
