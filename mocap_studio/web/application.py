"""The Flask application: the page, its requests, and what every answer carries."""

from __future__ import annotations

from flask import Flask, Response, jsonify, render_template
from werkzeug.exceptions import HTTPException, InternalServerError

from mocap_studio.installation import RESOURCES
from mocap_studio.library import Library
from mocap_studio.web.access import guard
from mocap_studio.web.api import api

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def application(library: Library, host: str = "127.0.0.1", token: str = "") -> Flask:
    """host: the address that it will be served on, which decides who is answered."""
    pages = RESOURCES / "web"
    app = Flask(__name__, static_folder=str(pages / "static"), template_folder=str(pages))
    app.debug = False  # whatever FLASK_DEBUG says
    guard(app, host, token)
    # The only POST is that of the token's form, which the guard answers.
    app.add_url_rule("/", "page", _page, methods=["GET", "POST"] if token else ["GET"])
    app.register_blueprint(api(library))
    app.register_error_handler(HTTPException, _refusal)
    app.after_request(_finished)
    return app


def _page() -> str:
    return render_template("library.html")


def _refusal(error: HTTPException) -> Response:
    unexpected = isinstance(error, InternalServerError)
    response = jsonify(error="Something went wrong. The server's log says what." if unexpected else error.description)
    response.status_code = error.code or 500
    response.headers.extend(header for header in error.get_headers() if header[0] != "Content-Type")
    return response


def _finished(response: Response) -> Response:
    response.headers.update(_HEADERS)
    if response.headers.get("Content-Disposition", "").endswith(".js"):
        response.mimetype = "text/javascript"  # Windows' registry may call it plain text, which browsers do not run
    return response
