"""The application on a socket, under waitress."""

from __future__ import annotations

import logging
import os
import socket
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path

from waitress import create_server

from mocap_studio.errors import MocapError
from mocap_studio.library import Library
from mocap_studio.project.source import identity
from mocap_studio.user.folder import user_folder
from mocap_studio.web.api import CONVERSIONS, FIGURES
from mocap_studio.web.application import application
from mocap_studio.web.downloads import choices

_SEARCH_THREADS, _LARGEST_BODY = 4, 4096


def library_of(folders: Sequence[Path]) -> Library:
    """Just these folders, with an index of their own; without any, the user's library."""
    if not folders:
        if not (library := Library()).folders():
            raise MocapError("The library has no folders. Name some, or add them with `mocap-studio library add`.")
        return library
    key = sha256(b"\0".join(sorted({os.fsencode(identity(folder.expanduser())) for folder in folders})))
    library = Library(user_folder() / "served" / f"{key.hexdigest()[:16]}.sqlite")
    for folder in folders:
        library.add(folder)
    return library


class Server:
    def __init__(self, library: Library, host: str, port: int, token: str = "") -> None:
        """It listens at once, and answers once it runs. Port 0 is any free one."""
        app = application(library, host, token)
        listener = _listener(host, port)
        choices()  # loads the plugins now, or the first visitor would wait for that behind the indexer
        name = socket.gethostname() if host in ("", "0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        self.url = f"http://{name}:{listener.getsockname()[1]}/"
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a short queue is no news
        self._waitress = create_server(
            app,
            sockets=[listener],
            threads=CONVERSIONS + FIGURES + _SEARCH_THREADS,
            max_request_body_size=_LARGEST_BODY,
            ident="mocap-studio",
        )

    def run(self) -> None:
        """Until Ctrl+C."""
        self._waitress.run()


def _listener(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise MocapError(f"A port is a number from 0 to 65535, not {port}.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (")[0].lower()
        raise MocapError(f"Cannot serve on {host}, port {port}: {cause}. Try another --host or --port.") from error
