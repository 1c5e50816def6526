"""Renaming, copying and archiving campaigns."""

from pathlib import Path
from threading import Thread

import pytest

from campaign import Campaign, CampaignError
from campaign.web.services.workspace import Workspace
from tests.web.visitor import PNG

KEEPING = "/c/epoxy_adhesive/setup/campaign"


@pytest.fixture
def lab(ana, adhesive):
    """A campaign with a result and a photo, and a copy that learns from it."""
    Path("photo.png").write_bytes(PNG)
    adhesive.record(1, {"shear": 20, "tg": 95}, attach=["photo.png"])
    ana.send(KEEPING, "copy", {"name": "next year"})
    return adhesive


def visible():
    return {
        path: path.read_bytes()
        for path in Path().rglob("[!.]*")
        if path.is_file() and "cache" not in path.parts[0]
    }


def assert_is_renamed(ledger):
    assert Path("glue.ledger.json").read_bytes() == ledger
    assert not list(Path().glob("epoxy_adhesive.*[ln]"))
    assert Campaign.open("next year").state().settings.learn_from == ["glue.yaml"]


def test_a_copy_has_the_setup_alone_and_may_learn(ana, lab):
    ana.send(KEEPING, "copy", {"name": "plain", "learn": None})
    assert Path("plain.yaml").read_bytes() == lab.path.read_bytes()
    copy = Campaign.open("next year").state()
    assert (copy.experiments, copy.settings.learn_from) == ({}, ["epoxy_adhesive.yaml"])


def test_renaming_keeps_ledger_attachments_labels_and_learners(ana, lab):
    ledger = lab.ledger_path.read_bytes()
    assert "It is now called glue" in ana.send(KEEPING, "rename", {"name": "glue"}).text
    assert_is_renamed(ledger)
    by_old_label = ana.open("/c/epoxy_adhesive/runs/1")
    [photo] = {has["src"] for tag, has in by_old_label.tags if "loading" in has}
    assert (photo.startswith("/c/glue/"), ana.open(photo).content) == (True, PNG)
    assert ana.send("/c/glue/setup/campaign", "copy", {"name": "epoxy_adhesive"}).invalid == [
        "name"
    ]
    assert ana.send("/c/glue/setup/campaign", "rename", {"name": "next year"}).invalid == ["name"]
    for old, new in (("glue", "Glue"), ("Glue", "epoxy_adhesive")):
        ana.send(f"/c/{old}/setup/campaign", "rename", {"name": new})
    assert lab.ledger_path.read_bytes() == ledger
    assert "/c/epoxy_adhesive/runs" in ana.open("/c/glue/runs/1").links


class Crash(BaseException):
    pass


@pytest.mark.parametrize("error", [OSError(5, "Input/output error"), Crash()])
@pytest.mark.parametrize(
    "target", ["glue.ledger.json", "glue.yaml", "next year.yaml", ".epoxy_adhesive.yaml.renamed"]
)
def test_a_renaming_that_is_cut_short_is_taken_back_or_finished(lab, monkeypatch, target, error):
    before, has_crashed = visible(), []

    def failing(original):
        def method(self, *more, **options):
            if has_crashed or (more and Path(more[0]).name == target):
                has_crashed.extend([True] * isinstance(error, Crash))
                raise error
            return original(self, *more, **options)

        return method

    workspace = Workspace(Path())
    shared = workspace.campaign("epoxy_adhesive")
    with monkeypatch.context() as patch, pytest.raises((CampaignError, Crash)):
        for name in ("rename", "replace", "unlink"):
            patch.setattr(Path, name, failing(getattr(Path, name)))
        workspace.rename(shared, "glue")
    names = set(Workspace(Path()).campaigns())
    if has_crashed:
        assert names == {"glue", "next year"}
        assert_is_renamed(before[Path("epoxy_adhesive.ledger.json")])
    else:
        assert (names, visible()) == ({"epoxy_adhesive", "next year"}, before)


def test_renaming_waits_for_a_writer_and_a_later_one_is_refused(lab):
    workspace = Workspace(Path())
    renaming = Thread(target=workspace.rename, args=(workspace.campaign("epoxy_adhesive"), "glue"))
    with lab.files.locked():
        renaming.start()
        renaming.join(0.2)
        assert lab.ledger_path.exists()
    renaming.join()
    with pytest.raises(CampaignError):
        lab.record(2, {"tg": 90})
    assert not lab.ledger_path.exists()


def test_an_archived_campaign_leaves_the_list_and_comes_back_whole(ana, lab, cli):
    Campaign.open("next year").add(lab.state().experiments[1].inputs, {"tg": 91})
    before = visible()
    home = ana.send(KEEPING, "archive")
    assert ("Archived (1)" in home.text, "2 measured" in home.text) == (True, False)
    assert "/c/epoxy_adhesive/runs/2" not in home.links
    assert "is archived" in ana.open("/c/epoxy_adhesive/runs/2").text
    assert before.items() <= visible().items()
    assert cli("status").out.startswith("next year")
    home = ana.send(home, "restore-1")
    assert ("/c/epoxy_adhesive/runs/2" in home.links, visible()) == (True, before)
