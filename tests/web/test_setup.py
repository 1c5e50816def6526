"""Starting campaigns and editing their files in forms."""

import difflib
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaign import Campaign, CampaignError
from campaign.api.locate import EXAMPLES, example_file
from campaign.web.services.editing import Draft, Row
from campaign.web.services.editing.splice import spliced
from campaign.yaml_file import YamlFile
from tests.lab import edit, example, write

SETUP = "/c/epoxy_adhesive/setup/"


def row(prefix, **cells):
    special = ("name", "order", "remove") if not prefix.startswith("phases") else ("order",)
    return {f"{prefix}.{'#' if k in special else ''}{k}": value for k, value in cells.items()}


def comments(text):
    return re.findall("#.*", text)


def test_a_new_lot_changes_one_line_and_is_logged_by_name(ana, adhesive):
    before = adhesive.path.read_text(encoding="utf-8")
    ana.send(SETUP + "materials", "setup", row("materials.0", weight="190,5", lot="007"))
    after = adhesive.path.read_text(encoding="utf-8")
    assert [d for d in difflib.ndiff(before.split("\n"), after.split("\n")) if d[0] == "+"] == [
        "+   DGEBA:   {eew: 190.5, density: 1.16, price: 4, lot: 007}    # liquid bisphenol A resin"
    ]
    assert adhesive.state().settings.space.materials["DGEBA"].lot == "007"
    assert adhesive.log()[-1].by == "Ana"


@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_every_cell_written_afresh_means_the_same(name):
    """Each row is given as a new one, so that it goes through its cells and back."""
    draft = Draft.read(example_file(name))
    listings = [e for page in draft.pages.values() for e in page if e.can_grow]
    for listing in listings:
        seen = draft.rows([listing])
        rows = seen[listing.name]
        typed = [*(Row(r.key, r.cells, True) for r in rows), *(Row("", r.cells) for r in rows)]
        assert draft.edited([listing], seen, seen).text == draft.text
        again = draft.edited([listing], seen, {listing.name: typed})
        assert again.rows([listing]) == seen
        assert comments(again.text) == comments(draft.text)


def test_parts_limits_outcomes_goals_and_phases(ana):
    lab = example("epoxy_adhesive")
    before = comments(lab.path.read_text(encoding="utf-8"))
    edits = {
        "materials": row("materials.1", name="EPN")
        | row("materials.9", name="talc: fine", price=1),
        "parts": row("parts.2", members="silica; talc: fine", amount="10 to 30 step 5", order=2),
        "limits": row("part-0.2", max="15%")
        | row("constraints.0", terms="rubber; 2E4MI", rule="count", max=1)
        | row("cost.0", max_cost=9),
        "process": row("variables.1", name="mixer", range="hand; speed")
        | row("bench.0", batch_g=80),
        "outcomes": row("outcomes.0", name="lap")
        | row("outcomes.2", name="tack", levels="wet; dry")
        | row("goal.2", name="tack", aim="limits", low="dry"),
        "phases": row(
            "phases.0", strategy="optimize", goal="tg: max; lap: at least 20", no_gain="on"
        ),
    }
    for page, values in edits.items():
        assert "Saved in" in ana.send(SETUP + page, "setup", values).text, page
    now = lab.state().settings
    assert [part.name for part in now.space.parts[:3]] == ["resin", "filler", "toughener"]
    assert list(now.space.parts[0].ingredients) == ["DGEBA", "EPN", "diluent"]
    assert now.space.parts[0].ingredients["diluent"].most == 0.15
    assert (now.space.parts[1].span, now.space.part_of["talc: fine"].name) == ((10, 30), "filler")
    assert (now.file.space.max_cost, now.space.at_most[0].count, now.bench.batch_g) == (9, 1, 80)
    assert now.space.variables["mixer"].values == ("hand", "speed")
    assert lab.status().goal == "highest lap, tg at least 90, tack at least dry"
    assert (now.phases[0].goal["lap"].low, now.phases[0].until.no_gain) == (20, True)
    assert comments(lab.path.read_text(encoding="utf-8")) == before


@pytest.mark.parametrize(
    ("page", "values", "field"),
    [
        ("materials", row("materials.2", density="1070"), "materials.2.density"),
        ("materials", row("materials.2", weight="much"), "materials.2.weight"),
        ("materials", row("materials.9", name="DGEBA"), "materials.9.#name"),
        ("parts", row("parts.3", amount="85 to 110"), "parts.3.amount"),
        ("parts", row("parts.3", members="IPDA; D-203"), "parts.3.members"),
        ("outcomes", row("goal.0", low="5"), "goal.0.high"),
        ("outcomes", row("goal.1", high="1,500"), "goal.1.high"),
        ("process", row("bench.0", batch_g="-1"), "bench.0.batch_g"),
    ],
)
def test_a_refused_edit_is_marked_at_its_cell(ana, page, values, field):
    before = (lab := example("epoxy_adhesive")).path.read_bytes()
    refused = ana.send(SETUP + page, "setup", values)
    assert (refused.invalid, lab.path.read_bytes()) == ([field], before)
    assert values.items() <= refused.forms["setup"].values.items()


def test_an_edit_that_would_change_old_results_is_refused(ana, adhesive):
    adhesive.record(1, {"shear": 20})
    before = adhesive.path.read_bytes()
    assert ana.send(SETUP + "outcomes", "setup", row("outcomes.0", unit="psi")).status == 422
    assert adhesive.path.read_bytes() == before


def test_checking_shows_a_sample_sheet_and_saves_nothing(ana, adhesive):
    before = adhesive.path.read_bytes()
    page = ana.send(SETUP + "process", "setup", row("bench.0", batch_g=75) | {"do": "check"})
    assert ("Total 75.00" in page.text, adhesive.path.read_bytes()) == (True, before)


def test_an_edit_made_meanwhile_in_an_editor_is_not_overwritten(ana, adhesive):
    page = ana.open(SETUP + "materials")
    edit(adhesive, "eew: 175", "eew: 178")
    edit(adhesive, "batch_g: 50 ", "batch_g: 60 ")
    stale = ana.send(page, "setup", row("materials.0", lot="A7"))
    assert (stale.status, "novolac: Value went from '175' to '178'" in stale.text) == (409, True)
    ana.send(stale, "setup")
    text = adhesive.path.read_text(encoding="utf-8")
    assert all(each in text for each in ("eew: 178", "batch_g: 60", "lot: A7"))


def test_no_form_can_name_a_path_and_those_in_the_file_stay(ana):
    Path("shelf.yaml").write_text("r: {eew: 187}\nh: {ahew: 40}\n")
    lab = write(
        "materials: shelf.yaml\r\noutcomes: [tg]\r\ngoal: {tg: max}\r\nspace:\r\n"
        "  kind: formulation\r\n  parts: {a: {of: [r]}, b: {of: [h], index: 0.9..1.1}}\r\n"
    )
    assert "shared shelf" in ana.open("/c/lab/setup").text
    unit = 'x}\nlearn_from: ["../other.csv"]'
    ana.send("/c/lab/setup/outcomes", "setup", row("outcomes.1", name="learn_from", unit=unit))
    now = lab.state().settings
    assert (now.learn_from, now.unit("learn_from")) == ([], unit.replace("\n", " "))
    assert lab.path.read_bytes().startswith(b"materials: shelf.yaml\r\n")


def test_a_value_that_an_alias_repeats_is_not_changed_twice(ana):
    text = "space: {kind: mixture, components: [a, b]}\ngoal: {x: max}\n"
    lab = write(text := text + "outcomes:\n  x: &same {unit: MPa}\n  y: *same\n")
    page = ana.send("/c/lab/setup/outcomes", "setup", row("outcomes.0", unit="kPa"))
    assert ("text editor" in page.text, lab.path.read_text()) == (True, text)


WORDS = st.text("ab1 :#,-'\"{[°\\~", min_size=1, max_size=4) | st.just("null")
VALUES = st.recursive(
    WORDS,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=5,
)
WRITTEN = """\
# top
a:   # beside
  # inside
  b: {c: 1,   # within
      d: 2}
  e:
  # between
  f: [1, 2]
g:
- h: 1
  i: 2
# among
- {j: 3}
# end
"""


@settings(max_examples=150)
@given(st.data())
def test_any_change_is_written_faithfully_and_keeps_the_lines_of_comment(data):
    def changed(value):
        way = data.draw(st.sampled_from(["keep", "inside", "inside", "inside", "replace"]))
        if way != "inside" or not isinstance(value, dict | list):
            return data.draw(VALUES) if way == "replace" else value
        keys = data.draw(st.permutations(list(value if isinstance(value, dict) else range(2))))
        kept = {key: changed(value[key]) for key in keys[data.draw(st.integers(0, 1)) :]}
        kept |= data.draw(st.dictionaries(WORDS, VALUES, max_size=1))
        return kept if isinstance(value, dict) else list(kept.values())

    old = YamlFile.parse(WRITTEN, Path("x")).data
    new = {key: changed(value) for key, value in old.items()}
    text = spliced(WRITTEN, old, new)
    assert YamlFile.parse(text, Path("x")).data == new
    assert {"top", "inside", "between", "among", "end"} <= set(re.findall(r"# (\w+)", text))


def test_a_campaign_from_the_form(ana):
    values = {"name": "My glue"} | row("materials.0", name="DGEBA", group="eew", weight=187)
    values |= row("materials.1", name="IPDA", group="ahew", weight="42,6")
    values |= row("parts.0", members="DGEBA")
    refused = ana.send("/new/form", "campaign", values)
    assert refused.invalid == ["parts.1.#name"]
    checked = ana.send(refused, "campaign", row("parts.1", members="IPDA") | {"do": "check"})
    assert f" {100 * 42.6 / (187 + 42.6):.2f} Total 100.00" in checked.text
    with pytest.raises(CampaignError):
        Campaign.open("My glue")
    longer = ana.send(checked, "campaign", {"do": "more materials"})
    assert "materials.6.#name" in longer.forms["campaign"].offered
    assert "Run 1" in ana.send(ana.send(longer, "campaign"), "next").text
    assert 0.9 <= Campaign.open("My glue").state().experiments[1].inputs["hardener_index"] <= 1.1


SHEETS = {
    "grams": (
        "Sample;DGEBA (g);novolac (g);IPDA (g);silica (g);Cure (°C);Tg (°C);Shear (MPa);Notes\n"
        "A1;40;10;11,5;0;80;121;18,2;ok\nA2;30;20;12;5;100;133;20,1;\nA3;50;0;11;10;120;>140;15;\n",
        "DGEBA 80%, novolac 20% + IPDA at 23 phr, Cure 80 °C",
    ),
    "shares": (
        "id,x,y,z,haze\n1,0.5,0.3,0.2,4\n2,0.1,0.1,0.8,9\n3,0.3,0.7,0,2\n",
        "x 50%, y 30%, z 20%",
    ),
    "words": (
        "extender,hardener grade,peel\n1-butanol,230,3\n"
        "glycol,400,5\nglycol,230,4\n1-butanol,400,\n",
        "extender 1-butanol, hardener grade 230",
    ),
    "phr": (
        "rubber (phr),oven time (h),peel\n5,1,30\n10,2,44\n15,4,41\n",
        "rubber at 5 phr, oven time 1 h",
    ),
}


@pytest.mark.parametrize("kind", SHEETS)
def test_a_campaign_from_an_old_spreadsheet(ana, kind):
    text, formulation = SHEETS[kind]
    columns = ana.send("/new", "sheet", {"table": [("old.csv", text.encode())]})
    preview = ana.send(ana.send(columns, "roles"), "campaign", {"name": "old"})
    assert "Imported: 3 new" in ana.send(preview, "import", {"do": "import"}).text
    state = (lab := Campaign.open("old")).state()
    assert formulation in state.settings.space.describe(state.inputs(state.experiments[1]))
    assert lab.status().best_outside == {}


def test_a_range_may_be_typed_with_a_hyphen(ana):
    lab = example("epoxy_adhesive")
    typed = row("variables.0", range="60-120 step 20") | row(
        "variables.1", name="m", range="D-230; 2-1a"
    )
    ana.send(SETUP + "process", "setup", typed)
    variables = lab.state().settings.space.variables
    assert (variables["cure_c"].span, variables["cure_c"].step) == ((60, 120), 20)
    assert variables["m"].values == ("D-230", "2-1a")
