"""`serve`: a library in a browser."""

from __future__ import annotations

import os
from argparse import Namespace

from mocap_studio.cli import console
from mocap_studio.web.access import TOKEN_VARIABLE, check_exposure
from mocap_studio.web.indexer import Indexer
from mocap_studio.web.server import Server, library_of


def run(arguments: Namespace) -> int:
    token = (arguments.token or os.environ.get(TOKEN_VARIABLE, "")).strip()
    check_exposure(arguments.host, token)
    library = library_of(arguments.folders)
    server, indexer = Server(library, arguments.host, arguments.port, token), Indexer(library, console.warn)
    console.tell(f"Sharing {', '.join(map(str, library.folders()))}, read-only. Ctrl+C stops.")
    console.tell("Visitors need the access token." if token else "Only this computer can reach it.")
    indexer.start()
    try:
        print(server.url, flush=True)
        server.run()
    finally:
        indexer.stop()
    return 0
