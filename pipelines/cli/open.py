"""chronoglot open"""

import argparse
import contextlib
import logging
import threading
import webbrowser

from chronoglot.pipelines.cli.job_flags import whole

_log = logging.getLogger("chronoglot")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("output", metavar="OUTPUT", help="a folder that `timeline` has written")
    parser.add_argument(
        "--port", type=whole, default=0, metavar="N", help="on 127.0.0.1 (default: a free one)"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--dossier", metavar="DIR", help="if the build named one")
    parser.add_argument("--store", metavar="DIR", help="the build's, which saves work on evidence")


def run(args: argparse.Namespace) -> None:
    from chronoglot.pipelines.workbench.server import Server
    from chronoglot.pipelines.workbench.workbench import opened

    store = None
    if args.store:
        from chronoglot.pipelines.runtime.store import open_store

        store = open_store(args.store, create=False).url
    with opened(args.output, args.dossier, store) as workbench:
        server = Server(workbench, args.port)
        print(f"The workbench is at {server.address}", flush=True)
        _log.info("Every change is saved and published at once. Stop with Ctrl-C")
        if not args.no_browser:
            # A browser in the terminal would not return before it had its page.
            threading.Thread(target=webbrowser.open, args=[server.address], daemon=True).start()
        with contextlib.suppress(KeyboardInterrupt):
            server.run()
