"""Who is answered: this computer's own browser, or whoever has the access token."""

from __future__ import annotations

import hmac
from ipaddress import ip_address
from urllib.parse import unquote, urlencode, urlsplit

from flask import Flask, abort, redirect, render_template, request
from flask.typing import ResponseReturnValue

from mocap_studio.errors import MocapError

TOKEN_VARIABLE = "MOCAP_STUDIO_TOKEN"
SHORTEST_TOKEN = 16
_COOKIE_SECONDS = 30 * 24 * 3600


def is_loopback(host: str) -> bool:
    """By its spelling alone: any other name may come to mean any address."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_exposure(host: str, token: str) -> None:
    """Refuses an address that would open the library to anyone."""
    if not token and not is_loopback(host):
        raise MocapError(
            f"Other computers may reach {host or 'that address'}, so it needs an access token. "
            f"Set {TOKEN_VARIABLE}, or give --token, with at least {SHORTEST_TOKEN} characters."
        )
    if token and len(token) < SHORTEST_TOKEN:
        raise MocapError(f"An access token needs at least {SHORTEST_TOKEN} characters, or it could be guessed.")


def guard(app: Flask, host: str, token: str) -> None:
    check_exposure(host, token)
    if is_loopback(host):
        app.before_request(_refuse_foreign_host)
    app.before_request(_refuse_other_sites)
    if token:
        app.before_request(_Gate(token).admit)


def _refuse_foreign_host() -> None:
    """Or a web site could point its own name at this computer, and read the library through a visitor's browser."""
    try:
        name = urlsplit(f"//{request.host}").hostname or ""
    except ValueError:
        name = ""
    if not is_loopback(name):
        abort(403, "This library answers only to localhost.")


def _refuse_other_sites() -> None:
    """They may link to the page, but not set the server to work."""
    if request.blueprint and request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site"):
        abort(403, "Other sites may not use this library.")


class _Gate:
    def __init__(self, token: str) -> None:
        self._token = token
        self._pass = _digest(token, "pass")
        # Cookies ignore ports, so two libraries on one computer need two names.
        self._cookie = f"mocap_studio_{_digest(token, 'name')[:4]}"

    def admit(self) -> ResponseReturnValue | None:
        if request.endpoint == "static":
            return None
        on_page = request.endpoint == "page"
        offered = request.form.get("token", request.args.get("token")) if on_page else None
        if offered is not None and any(_same(one.strip(), self._token) for one in (offered, _token_as_typed())):
            return self._welcome()
        scheme, _, bearer = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() == "bearer" and _same(bearer.strip(), self._token):
            return None
        if offered is None and _same(request.cookies.get(self._cookie, ""), self._pass):
            return None
        if not on_page:
            abort(401, "This library needs an access token.")
        return render_template("token.html", wrong=offered is not None), 401

    def _welcome(self) -> ResponseReturnValue:
        """To the same view, without the token in its address."""
        kept = urlencode({name: value for name, value in request.args.items() if name != "token"})
        response = redirect(f"./?{kept}" if kept else "./", 303)
        response.set_cookie(self._cookie, self._pass, _COOKIE_SECONDS, httponly=True, samesite="Lax")
        return response


def _token_as_typed() -> str:
    """In an address a plus stands for a space, but whoever pastes a token there does not know that."""
    pairs = (pair.partition("=") for pair in request.query_string.decode(errors="replace").split("&"))
    return next((unquote(value) for name, _, value in pairs if name == "token"), "")


def _digest(token: str, purpose: str) -> str:
    return hmac.new(token.encode("utf-8", "surrogatepass"), purpose.encode(), "sha256").hexdigest()


def _same(offered: str, secret: str) -> bool:
    """In a time that tells nothing of the secret, not even its length."""
    return hmac.compare_digest(_digest(offered, "compare"), _digest(secret, "compare"))
