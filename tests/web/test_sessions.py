"""The link's token, the sessions that it starts, and the address that it names."""

import os
import socket
import stat
import time
from pathlib import Path
from queue import SimpleQueue
from types import SimpleNamespace
from urllib.parse import urlsplit
from urllib.request import url2pathname

import psutil
import pytest

from campaign.web import sessions
from campaign.web.access import Access
from campaign.web.server import Server
from campaign.web.sessions import Sessions
from tests.web.visitor import Visitor

HERE = "127.0.0.1"


def with_cookies_of(visitor, link):
    other = Visitor(link.partition("?")[0])
    other.cookies = dict(visitor.cookies)
    return other


def test_the_cookie_is_a_session_and_neither_stands_for_the_other(link, ana, ben):
    token, ((name, session),) = link.partition("token=")[2], ana.cookies.items()
    assert len({token, session, ben.cookies[name]}) == 3
    assert "Max-Age=43200" in ben.request("GET", f"/?token={token}").headers["Set-Cookie"]
    stranger = Visitor(link.partition("?")[0])
    assert stranger.open(f"/?token={session}").status == 403
    stranger.cookies[name] = token
    assert stranger.open("/").status == 403


def test_signing_out_ends_every_copy_of_that_session_alone(link, ana, ben):
    earlier = with_cookies_of(ana, link)
    ana.open(f"/?{urlsplit(link).query}")
    later = with_cookies_of(ana, link)
    assert "needs its link" in ana.send("/", "sign-out").text
    assert [each.open("/").status for each in (earlier, later, ben)] == [403, 403, 200]


def test_a_session_outlasts_a_restart_but_not_its_hours(start, ana, monkeypatch):
    after_restart, now = with_cookies_of(ana, start()), time.time()
    for hours, status in ((11.9, 200), (12.1, 403)):
        clock = SimpleNamespace(time=lambda hours=hours: now + 3600 * hours)
        monkeypatch.setattr(sessions, "time", clock)
        assert after_restart.open("/").status == status


def test_a_new_token_shuts_a_running_server_at_once(cli, link, ana, tmp_path):
    said = cli("serve", "--new-token", "--port", urlsplit(link).port, code=2).text
    assert "The old links and sessions are ended" in said
    assert [each.open("/").status for each in (ana, Visitor(link))] == [403, 403]
    assert ana.open(f"/?token={Sessions(tmp_path, HERE).token()}").status == 200


def test_each_folder_host_and_client_has_its_own(tmp_path):
    local, shared = Sessions(tmp_path, HERE), Sessions(tmp_path, "0.0.0.0")
    assert local.token() == Sessions(tmp_path, HERE).token()
    assert len({local.token(), shared.token(), Sessions(tmp_path / "other", HERE).token()}) == 3
    session = shared.begin("192.0.2.7")
    assert shared.admits(session, "192.0.2.7")
    assert not shared.admits(session, "192.0.2.8")
    assert not local.admits(session, "192.0.2.7")
    local.renew()
    assert not shared.admits(session, "192.0.2.7")
    assert not list(tmp_path.iterdir())


def test_nobody_is_let_in_while_there_is_no_secret(tmp_path):
    fresh = Sessions(tmp_path, HERE)
    assert not fresh.accepts_token("")
    assert not fresh.admits("", HERE)


def test_the_browser_is_given_a_private_file_and_not_the_token(cli, monkeypatch, tmp_path):
    opened = SimpleQueue()
    monkeypatch.setattr("webbrowser.open", opened.put)
    monkeypatch.setattr(Server, "links_after", lambda self, url: [])
    monkeypatch.setattr(Server, "run", lambda self: self._waitress.close())
    (link,) = (word for word in cli("serve", "--port", 0).out.split() if "token=" in word)
    address = opened.get(timeout=30)
    page = Path(url2pathname(urlsplit(address).path))
    assert link.partition("token=")[2] not in address
    assert link in page.read_text(encoding="utf-8")
    for path in (page.parent, *page.parent.iterdir()):
        assert os.name == "nt" or not path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO)


@pytest.mark.parametrize(
    ("host", "adapters", "origin", "said"),
    [
        ("0.0.0.0", ["lo", "docker0", "eth0", "wlan0"], "192.0.2.5", "its place: 198.51.100.1."),
        ("::", ["lo", "wlan0"], "[2001:db8::5]", "not encrypted"),
        ("0.0.0.0", ["lo", "eth0"], "127.0.0.1", "on no network"),
    ],
)
def test_the_link_names_an_adapter_that_a_tablet_can_be_on(
    monkeypatch, host, adapters, origin, said
):
    made_up = {
        "lo": ["127.0.0.1", "::1"],
        "docker0": ["198.51.100.1"],
        "eth0": ["203.0.113.9"],  # unplugged
        "wlan0": ["fe80::5%wlan0", "2001:db8::5", "192.0.2.5"],
    }
    entries = {
        name: [
            SimpleNamespace(family=socket.AF_INET6 if ":" in each else socket.AF_INET, address=each)
            for each in made_up[name]
        ]
        for name in adapters
    }
    states = {name: SimpleNamespace(isup=name != "eth0") for name in adapters}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: entries)
    monkeypatch.setattr(psutil, "net_if_stats", lambda: states)
    access = Access(host, sessions=None)
    assert access.origin(8642) == f"http://{origin}:8642"
    assert said in access.exposure(Path("lab"))
