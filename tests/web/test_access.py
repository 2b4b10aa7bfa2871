import socket
from urllib.parse import quote

import pytest

from mocap_studio.cli import main
from mocap_studio.errors import MocapError
from mocap_studio.web.access import TOKEN_VARIABLE, check_exposure

TOKEN = "grüne wiese & blauer himmel"
PLAIN_TOKEN = "0123456789abcdefgh"
PATHS = ["/", "/api/takes", "/api/formats", "/api/takes/x", "/api/takes/x/figure", "/api/takes/x/download", "/other"]


@pytest.fixture(autouse=True)
def binds(monkeypatch):
    """The addresses that were asked for. None is ever bound."""
    asked = []

    def refuse(address, **options):
        asked.append(address)
        raise OSError(98, "Address already in use")

    monkeypatch.setattr(socket, "create_server", refuse)
    monkeypatch.delenv(TOKEN_VARIABLE, raising=False)
    return asked


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "192.0.2.7", "studio.example", "127.0.0.1.example"])
def test_another_address_needs_a_token(host, share, binds, capsys):
    assert main(["serve", str(share), "--host", host]) == 2
    assert "needs an access token" in capsys.readouterr().err
    assert not binds


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_no_token_but_refuses_a_short_one(host):
    check_exposure(host, "")
    with pytest.raises(MocapError, match="at least 16"):
        check_exposure(host, "secret")


def test_the_default_is_loopback_and_a_taken_port_is_explained(share, binds, capsys):
    assert main(["serve", str(share)]) == 2
    assert binds == [("127.0.0.1", 8765)]
    assert "address already in use. Try another --host or --port." in capsys.readouterr().err


def test_the_environment_gives_the_token_and_it_is_not_printed(share, binds, capsys, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, PLAIN_TOKEN)
    main(["serve", str(share), "--host", "192.0.2.7"])
    assert binds == [("192.0.2.7", 8765)]
    assert PLAIN_TOKEN not in "".join(capsys.readouterr())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [([], "has no folders"), (["nowhere"], "no such folder"), ([".", "--port", "70000"], "from 0 to 65535")],
)
def test_bad_arguments_are_explained(arguments, message, capsys):
    assert main(["serve", *arguments]) == 2
    assert message in capsys.readouterr().err


def test_on_loopback_a_foreign_host_header_is_refused(visit):
    client = visit()
    for host in ("localhost:8765", "127.0.0.1:8765", "[::1]:8765"):
        assert client.get("/api/takes", headers={"Host": host}).status_code == 200
    for host in ("studio.example", "localhost.example:8765", "127.0.0.1.example", ""):
        assert {client.get(path, headers={"Host": host}).status_code for path in PATHS} == {403}


def test_other_sites_may_link_to_the_page_but_not_call_it(visit):
    client, elsewhere = visit(), {"Sec-Fetch-Site": "cross-site"}
    assert client.get("/", headers=elsewhere).status_code == 200
    assert client.get("/api/takes", headers=elsewhere).status_code == 403


def test_nothing_is_answered_without_the_token(visit):
    client = visit(host="192.0.2.7", token=TOKEN)
    for headers in ({}, {"Authorization": "Bearer wrong"}, {"Authorization": "Bearer "}):
        assert {client.get(path, headers=headers).status_code for path in PATHS} == {401}
    assert "That is not the token" in client.post("/", data={"token": TOKEN[:-1]}).text
    assert client.get("/?token=").status_code == client.get("/api/takes").status_code == 401


@pytest.mark.parametrize("by_form", [True, False])
def test_the_token_is_traded_for_a_cookie_and_the_link_is_kept(visit, by_form, caplog):
    caplog.set_level("DEBUG")
    client = visit(host="192.0.2.7", token=TOKEN)
    if by_form:
        answer = client.post("/?take=abc", data={"token": TOKEN})
    else:
        answer = client.get("/", query_string={"take": "abc", "token": TOKEN})
    assert (answer.status_code, answer.location) == (303, "./?take=abc")
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert "wiese" not in str(answer.headers) + answer.text + caplog.text
    assert client.get("/api/takes").json["total"] == 2


def test_a_script_gives_the_token_in_a_header(visit):
    client = visit(host="192.0.2.7", token=PLAIN_TOKEN)
    assert client.get("/api/takes", headers={"Authorization": f"Bearer {PLAIN_TOKEN}"}).status_code == 200


def test_a_new_token_ends_old_cookies(visit):
    old, new = visit(token=TOKEN), visit(token=PLAIN_TOKEN)
    name, value = old.post("/", data={"token": TOKEN}).headers["Set-Cookie"].split(";")[0].split("=")
    new.set_cookie(name, value)
    assert new.get("/api/takes").status_code == 401


def test_a_token_with_a_plus_or_pasted_with_spaces_is_accepted(visit):
    token = "+abc+def/ghi+jkl+mno=="
    client = visit(token=token)
    for typed in (token, quote(token), f"{token}%20", f"%20{quote(token)}"):
        assert client.get(f"/?take=a&token={typed}").headers["Location"] == "./?take=a"
    assert client.post("/", data={"token": f" {token}\u00a0\n"}).status_code == 303
    assert visit(token=token).get("/api/takes", headers={"Authorization": f"Bearer  {token} "}).status_code == 200
    for wrong in ("+", "%20", token[1:], token.replace("+", "%20")):
        assert client.get(f"/?token={wrong}").status_code == 401
