"""The shared shelf and earlier work, set on the page."""

from pathlib import Path

import pytest

from campaign import Campaign
from tests.lab import example, write
from tests.web.setting_up import added, row, save

ON_SHELF = """\
materials: {}
outcomes: [y]
goal: {{y: max}}
space:
  kind: formulation
  parts: {{a: {{of: [R]}}, b: {{of: [H, G], index: 0.9..1.1}}}}
"""
SHELF = "# ours\nR: {eew: 187, lot: A}\nH: {ahew: 40}  # amine\nG: {ahew: 60}\nspare: {price: 1}\n"


@pytest.fixture
def labs():
    Path("shelf.yaml").write_text(SHELF)
    for name in ("one", "two"):
        Path(f"{name}.yaml").write_text(ON_SHELF.format("shelf.yaml"))
        Campaign.open(name).add({"H": 0.5, "G": 0.5, "b_index": 1})
    return Campaign.open("one"), Campaign.open("two")


def files():
    return {p: p.read_bytes() for p in Path().glob("[!.]*") if p.is_file()}


def test_a_new_lot_on_the_shelf_counts_in_every_campaign(ana, labs):
    save(ana, "/c/one/setup", row("materials", "R", weight="195", lot="B"))
    assert Path("shelf.yaml").read_text() == SHELF.replace("187, lot: A", "195, lot: B")
    for lab in labs:
        assert (lab.logged().settings.space.materials["R"].lot, lab.log()[-1].by) == ("B", "Ana")
        assert lab.state().recipe(lab.state().experiments[1]).lots == {"R": "A"}
    assert "reissue" in ana.open("/c/two/setup").forms


def test_renaming_and_removing_on_the_shelf_keep_the_others_whole(ana, labs):
    before = labs[1].state().experiments[1].weigh_g["H"]
    save(ana, "/c/one/setup", row("materials", "H", name="IPDA"))
    save(ana, "/c/one/setup", row("materials", "G", remove="on"))
    state = Campaign.open("two").state()
    assert (state.experiments[1].weigh_g["IPDA"], state.settings.space.indexed.offered) == (
        before,
        ["IPDA"],
    )


def test_what_another_campaign_cannot_take_is_not_saved(ana, labs):
    labs[1].path.write_text(
        ON_SHELF.format("shelf.yaml").replace("[H, G]", "{H: {max: 50%}, G: {}}")
    )
    before = files()
    refused = save(ana, "/c/one/setup", row("materials", "G", available=None))
    assert ("The campaign two shares this shelf" in refused.text, files()) == (True, before)


def test_a_save_that_fails_half_way_is_taken_back(ana, labs, monkeypatch):
    before, replace = files(), Path.replace

    def failing(self, target):
        if Path(target).name == "two.yaml":
            raise OSError(28, "No space left on device")
        return replace(self, target)

    monkeypatch.setattr(Path, "replace", failing)
    assert "cannot be written" in save(ana, "/c/one/setup", row("materials", "H", name="IPDA")).text
    assert all(
        path.read_bytes() == before[path] for path in before if path.name != "one.ledger.json"
    )
    assert "H" in Campaign.open("one").state().experiments[1].weigh_g


def test_materials_move_to_a_shelf_and_back(ana):
    lab = example("epoxy_adhesive")
    before, step = lab.state().settings.space.materials, "/c/epoxy_adhesive/setup"
    save(ana, step, lambda _: {"shelf": "*", "shelf-name": "stores"})
    assert "materials: stores.yaml" in lab.path.read_text(encoding="utf-8")
    assert lab.state().settings.space.materials == before
    product = save(
        ana, save(ana, "/new/form", lambda _: {"shelf": "stores.yaml"}, "next"), do="next"
    )
    assert ("option", {"value": "IPDA"}) in product.tags
    save(ana, step, lambda _: {"shelf": ""})
    Path("stores.yaml").unlink()
    assert lab.state().settings.space.materials == before


def test_a_spreadsheet_shelf_is_never_written_and_can_be_taken_over(ana):
    Path("shelf.csv").write_text(text := "name,EEW,AHEW,lot\nR,187,,A\nH,,40,\nG,,60,\nX,,70,\n")
    lab = write(ON_SHELF.format("shelf.csv"))
    refused = save(ana, "/c/lab/setup", row("materials", "R", lot="B"))
    assert (refused.status, Path("shelf.csv").read_text()) == (422, text)
    save(ana, ana.press(refused, "a new shared shelf"), row("materials", "H", lot="C"))
    assert {n: m.lot for n, m in lab.state().settings.space.materials.items()} == {
        "R": "B",
        "H": "C",
        "G": None,
    }
    assert "X: {ahew: 70}" in Path("shelf.yaml").read_text()


def test_an_uploaded_shelf_fills_the_form(ana, labs):
    table = [("new.csv", b"name,EEW,lot,structure\nR,190,B,../x.mol\nF,170,,/x.mol\n")]
    page = ana.send("/c/one/setup", "upload", {"table": table, "do": "upload"})
    assert Path("shelf.yaml").read_text() == SHELF
    save(ana, page)
    assert Path("shelf.yaml").read_text() == SHELF.replace("187, lot: A", "190, lot: B").replace(
        "{price: 1}\n", "{price: 1}\n\nF: {eew: 170}\n"
    )


def test_earlier_work_is_picked_from_the_folder(ana, labs):
    save(ana, "/c/one/setup/plan", added("learn_from", {"source": "two.yaml"}))
    assert labs[0].state().settings.learn_from == ["two.yaml"]


@pytest.mark.parametrize("path", ["../outside.yaml", "~/outside.yaml", "link.yaml", "absolute"])
def test_no_form_names_a_path_outside_the_folder(ana, labs, tmp_path_factory, path):
    (outside := tmp_path_factory.mktemp("other") / "outside.yaml").write_text(SHELF)
    Path("link.yaml").symlink_to(outside)
    path, before = str(outside) if path == "absolute" else path, files()
    for step, fill in (
        ("plan", added("learn_from", {"source": path})),
        ("materials", lambda _: {"shelf": path}),
        ("materials", lambda _: {"shelf": "*", "shelf-name": path}),
    ):
        assert save(ana, f"/c/one/setup/{step}", fill).status == 422
    assert files() == before


def test_a_shelf_outside_the_folder_is_not_written(ana, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("other") / "outside.yaml").write_text(SHELF)
    write(ON_SHELF.format(outside.as_posix()))
    assert save(ana, "/c/lab/setup", row("materials", "R", lot="B")).status == 422
    assert outside.read_text() == SHELF


def test_a_campaign_with_a_fault_of_its_own_is_not_left_with_an_old_name(ana, labs):
    labs[1].path.write_text(ON_SHELF.format("shelf.yaml").replace("y: max", "z: max"))
    before = files()
    refused = save(ana, "/c/one/setup", row("materials", "H", name="IPDA"))
    assert ("The campaign two shares this shelf" in refused.text, files()) == (True, before)
    assert "Saved." in save(ana, "/c/one/setup", row("materials", "H", lot="B")).text
