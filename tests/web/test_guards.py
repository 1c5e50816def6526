"""Each guard, against the real command on loopback."""

import socket
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlsplit

import pytest

from campaign import Campaign
from campaign.web.access import Access
from campaign.web.app import UPLOAD_BYTES
from tests.lab import MINIMAL
from tests.thermal import exports
from tests.web.visitor import PNG, Visitor, command_serving

RUN = "/c/lab/runs/1"
MARKUP = "<script>alert(1)</script>\"'><img src=x onerror=alert(1)>{{7*7}}"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A folder with one campaign, beside another folder that is not served."""
    root = tmp_path_factory.mktemp("guards")
    for folder in (root / "served", root / "private"):
        folder.mkdir()
        (folder / "lab.yaml").write_text(MINIMAL)
    (lab := Campaign.open(root / "served" / "lab.yaml")).next(2)
    with command_serving(root / "served") as link:
        yield SimpleNamespace(link=link, lab=lab, folder=root / "served", private=root / "private")


@pytest.fixture
def ana(served):
    return Visitor(served.link)


def test_it_listens_on_loopback_and_the_token_starts_a_session(served):
    url = urlsplit(served.link)
    assert url.hostname == "127.0.0.1"
    first = Visitor(f"http://{url.netloc}").request("GET", f"{RUN}?{url.query}&batch_g=20")
    assert (first.status, first.headers["Location"]) == (303, f"{RUN}?batch_g=20")
    assert "HttpOnly" in first.headers["Set-Cookie"]
    assert "SameSite=Lax" in first.headers["Set-Cookie"]


@pytest.mark.parametrize("query", ["", "?token=", "?token=wrong", "?token=%C3%A9"])
def test_nothing_is_read_or_written_without_the_token(served, ana, query):
    stranger, before = Visitor(served.link.partition("?")[0]), served.lab.log()
    for path in ("/", RUN, "/c/lab/export.csv", "/c/nothing/", "/analyses"):
        page = stranger.open(path + query)
        assert (page.status, "needs its link" in page.text) == (403, True)
        assert b"/c/lab" not in page.content
    assert stranger.send(ana.open(RUN), "record", {"note": "x"}).status == 403
    assert served.lab.log() == before


def test_the_link_can_be_pasted_on_the_page_that_a_qr_code_led_to(served):
    tablet = Visitor(served.link.partition("?")[0])
    assert "Run 1" in tablet.send(RUN, None, {"token": served.link}).text


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:1", 200),
        ("[::1]:1", 200),
        ("other.example", 403),
        ("localhost.example", 403),
        ("127.0.0.1.example", 403),
        ("", 403),
    ],
)
def test_only_its_own_host_names_are_answered(ana, host, status):
    assert ana.request("GET", "/", headers={"Host": host}).status == status


def test_another_host_is_explained_and_still_checks_names():
    everywhere = Access("0.0.0.0", sessions=None)
    assert everywhere.answers_to("192.0.2.7:8642")
    assert everywhere.answers_to(socket.gethostname())
    assert not everywhere.answers_to("other.example")
    said = everywhere.exposure(Path("lab"))
    assert all(words in said for words in ("every network", "read and change", "not encrypted"))
    local = Access("127.0.0.1", sessions=None)
    assert (local.exposure(Path("lab")), local.answers_to("192.0.2.7")) == ("", False)


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
)
def test_a_form_from_another_site_is_refused(served, ana, headers):
    before = served.lab.log()
    assert ana.send(RUN, "record", {"note": "x"}, headers).status == 403
    assert served.lab.log() == before
    assert ana.send(RUN, "record", {"note": "x"}, {"Origin": f"http://{ana.address}"}).status == 200


def test_text_stays_text_under_a_strict_policy(served):
    visitor = Visitor(served.link, MARKUP[:40])
    visitor.send("/c/lab/runs/2", "record", {"note": MARKUP, "label": MARKUP})
    paths = ["runs/2", "", "runs", "history", "sheets", "compare?id=2"]
    pages = [visitor.open(f"/c/lab/{path}") for path in paths]
    for page in [*pages, visitor.send(RUN, "record", {"result0.tg": MARKUP})]:
        assert MARKUP[:25] in page.text
        scripts = {has["src"] for tag, has in page.tags if tag == "script"}
        assert all(src.startswith("/static/") for src in scripts)
        assert not any(key.startswith(("on", "style")) for _, has in page.tags for key in has)
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy
        assert "unsafe" not in policy
        assert served.link.rpartition("=")[2].encode() not in page.content


def test_an_upload_is_never_served_as_a_page_or_kept_outside(served, ana):
    page, drawing = b"<html><script>alert(1)</script>", b"<svg onload='alert(1)'/>"
    files = [("../../a.html", page), ("b.svg", drawing), ("c.png", page), ("d.png", PNG)]
    links = [link for link in ana.send(RUN, "record", {"attach": files}).links if "/files/" in link]
    answers = [ana.open(link).headers for link in links]
    assert [each["Content-Type"] for each in answers] == [
        *["application/octet-stream"] * 3,
        "image/png",
    ]
    assert all(each["Content-Disposition"].startswith("attachment") for each in answers[:3])
    assert all("sandbox" in each["Content-Security-Policy"] for each in answers)
    assert all(each["X-Content-Type-Options"] == "nosniff" for each in answers)
    assert [path.parent.name for path in served.folder.parent.rglob("*a.html")] == [
        "lab.attachments"
    ]


def test_an_upload_over_the_stated_limit_is_refused(served, ana):
    page, before = ana.open(RUN), served.lab.log()
    assert "up to 50 MB" in page.text
    refused = ana.send(page, "record", {"attach": [("big.bin", bytes(UPLOAD_BYTES))]})
    assert (refused.status, "limited to 50 MB" in refused.text) == (413, True)
    assert served.lab.log() == before


@pytest.mark.parametrize("name", ["../private/new", "..", "a/b", "a\\b", "lab", "LAB", "nul", "."])
def test_a_new_campaign_stays_in_the_folder_and_replaces_nothing(served, ana, name):
    before = sorted(served.folder.parent.rglob("*.yaml"))
    assert ana.send("/new", "example", {"name": name}).invalid == ["name"]
    assert sorted(served.folder.parent.rglob("*.yaml")) == before


def test_no_address_or_link_leads_out_of_the_folder(served, ana):
    (served.folder / "linked.yaml").symlink_to(served.private / "lab.yaml")
    for path in (
        "/c/linked/",
        "/c/..%2Fprivate%2Flab/",
        "/c/..:private:lab.yaml/",
        "/static/../app.py",
    ):
        assert ana.open(path).status == 404
    assert "leads out of this folder: linked" in ana.open("/").text
    assert "no longer here" in ana.open("/c/lab/data/..").text


def test_an_option_cannot_name_a_file_that_was_not_uploaded(served, ana):
    export = next(iter(exports.dsc_dialects(exports.partly_cured()).values()))
    for folder in (served.private, Path.cwd()):
        (folder / "blank.txt").write_text(export, encoding="utf-8")
    files = [("run.txt", export.encode())]
    preview = ana.send(RUN, "instrument", {"measurement": "dsc", "files": files})
    for path in (served.private / "blank.txt", "../private/blank.txt", "blank.txt"):
        analysed = ana.send(
            "/analyses/dsc", "analysis", {"file.files": files, "option.total-heat": path}
        )
        assert (analysed.invalid, "is not a number" in analysed.text) == (
            ["option.total-heat"],
            True,
        )
        page = ana.send(preview, "options", {"option.blank": path})
        assert "Only uploaded files can be used" in page.text
        assert "accept" not in page.forms


def test_the_command_says_what_is_wrong(served, cli):
    assert "no such folder" in cli("serve", "nowhere", code=2).text
    assert "another --port" in cli("serve", "--port", urlsplit(served.link).port, code=2).text


def test_light_commands_do_not_load_the_page(served):
    script = (
        "import sys; from campaign.cli import run; run(['--help']); run(['status', sys.argv[1]]);"
        "sys.exit(bool({'flask', 'waitress', 'campaign.web'} & sys.modules.keys()))"
    )
    done = subprocess.run([sys.executable, "-c", script, served.lab.path], capture_output=True)
    assert (done.returncode, b"2 waiting" in done.stdout) == (0, True)
