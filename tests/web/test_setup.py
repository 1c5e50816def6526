"""Editing the campaign file in forms."""

import difflib
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaign.api.locate import EXAMPLES, example_file
from campaign.web.services.editing.change import Change
from campaign.web.services.editing.documents import Document
from campaign.web.services.editing.draft import Draft
from campaign.web.services.editing.listing import Row
from campaign.web.services.editing.offered import Offered
from campaign.web.services.editing.splice import spliced
from campaign.web.services.editing.steps import STEPS
from campaign.yaml_file import YamlFile
from tests.lab import edit, example, write
from tests.web.setting_up import added, both, row, save

SETUP = "/c/epoxy_adhesive/setup/"


def comments(text):
    return re.findall("#.*", text)


def test_a_new_lot_changes_one_line_and_is_logged_by_name(ana, adhesive):
    before = adhesive.path.read_text(encoding="utf-8")
    save(ana, SETUP + "materials", row("materials", "DGEBA", weight="190,5", lot="007"))
    after = adhesive.path.read_text(encoding="utf-8")
    assert [d for d in difflib.ndiff(before.split("\n"), after.split("\n")) if d[0] == "+"] == [
        "+   DGEBA:   {eew: 190.5, density: 1.16, price: 4, lot: 007}    # liquid bisphenol A resin"
    ]
    assert adhesive.state().settings.space.materials["DGEBA"].lot == "007"
    assert adhesive.log()[-1].by == "Ana"


@pytest.mark.parametrize("name", [*EXAMPLES, None])
def test_every_cell_written_afresh_means_the_same(name):
    """Each row is given as a new one, so that it goes through its cells and back."""
    draft = Draft.of(Document.read(example_file(name)), Path())
    afresh = {}
    for listing in (each for step in STEPS.values() for each in step.listings(Offered(draft))):
        rows, change = listing.rows(draft.data), Change(draft)
        change.type_in([listing], {listing.name: rows})
        assert draft.file.with_data(change.data).text == draft.file.text
        listing.write([Row("", each.cells) for each in rows], afresh)
        assert listing.rows(afresh) == rows


def test_parts_limits_outcomes_goals_and_phases(ana):
    lab = example("epoxy_adhesive")
    before = comments(lab.path.read_text(encoding="utf-8"))
    talc = {"name": "talc: fine", "like": "silica", "properties": [{"name": "bio", "value": "5%"}]}
    at_most_one = {"terms": ["rubber", "2E4MI"], "rule": "count", "max": 1}
    goal = [{"name": "tg", "way": "max"}, {"name": "lap", "low": 20}]
    edits = {
        "materials": both(row("materials", "novolac", name="EPN"), added("materials", talc)),
        "ranges": both(
            row(
                "parts",
                "filler",
                members=["silica", "talc: fine"],
                amount="10 to 30 step 5",
                order=2,
            ),
            row("parts", "resin", members=[{}, {}, {"max": "15"}]),
            added("constraints", at_most_one),
            added("variables", {"name": "mixer", "range": "hand; speed"}),
            added("cure", {"c": 40, "h": 1}, {"c_variable": "cure_c", "h": "1,5"}),
            row("bench", "0", batch_g=80),
        ),
        "specification": both(
            row("outcomes", "shear", name="lap", prior="none", falls_with=["cure_c"]),
            added("outcomes", {"name": "tack", "levels": "wet; dry", "low": "dry"}),
            added("goal", {"name": "cost", "high": 9}),
        ),
        "plan": added("phases", {"strategy": "optimize", "goal": goal, "no_gain": "on"}),
    }
    for step, fill in edits.items():
        assert "Saved." in save(ana, SETUP + step, fill).text, step
    now = lab.state().settings
    assert [part.name for part in now.space.parts[:3]] == ["resin", "filler", "toughener"]
    assert list(now.space.parts[0].ingredients) == ["DGEBA", "EPN", "diluent"]
    assert now.space.parts[0].ingredients["diluent"].most == 0.15
    talc = now.space.parts[1].materials["talc: fine"]
    assert (now.space.parts[1].span, talc.density, talc.properties) == (
        (10, 30),
        2.2,
        {"bio": 0.05},
    )
    assert (now.goal["cost"].high, now.space.at_most[0].count, now.bench.batch_g) == (9, 1, 80)
    assert now.space.variables["mixer"].values == ("hand", "speed")
    assert [(step.c, step.h) for step in now.space.cure] == [(40, 1), ("cure_c", 1.5)]
    assert (now.outcomes["lap"].prior, now.outcomes["lap"].falls_with) == ("", ("cure_c",))
    assert [str(aim) for aim in now.goal.values()] == [
        "max",
        "at least 90",
        "dry",
        "at most 9",
    ]
    assert (now.phases[0].goal["lap"].low, now.phases[0].until.no_gain) == (20, True)
    assert comments(lab.path.read_text(encoding="utf-8")) == before


@pytest.mark.parametrize(
    ("step", "fill", "field"),
    [
        ("materials", row("materials", 2, density="1070"), "materials.2.density"),
        ("materials", row("materials", 2, weight="much"), "materials.2.weight"),
        ("materials", row("materials", 2, like="diluent"), "materials.2.#name"),
        ("materials", row("materials", 9, name="DGEBA"), "materials.9.#name"),
        ("ranges", row("parts", 3, amount="85 to 110"), "parts.3.amount"),
        ("ranges", row("parts", 3, members=["IPDA", "D-203"]), "parts.3.members.0.name"),
        ("ranges", row("bench", 0, batch_g="-1"), "bench.0.batch_g"),
        ("specification", row("outcomes", 0, low="5"), "outcomes.0.low"),
        ("specification", row("outcomes", 1, high="1,500"), "outcomes.1.high"),
    ],
)
def test_a_refused_edit_is_marked_at_its_cell(ana, step, fill, field):
    before, page = (lab := example("epoxy_adhesive")).path.read_bytes(), ana.open(SETUP + step)
    refused = save(ana, page, fill)
    assert (refused.invalid, lab.path.read_bytes()) == ([field], before)
    assert fill(page).items() <= refused.forms["setup"].values.items()


def test_checking_shows_a_sample_sheet_and_saves_nothing(ana, adhesive):
    before = adhesive.path.read_bytes()
    page = save(ana, SETUP + "ranges", row("bench", 0, batch_g=75), "check")
    assert ("Total 75.00" in page.text, adhesive.path.read_bytes()) == (True, before)


def test_more_rows_come_without_a_script(ana, adhesive):
    page = save(ana, SETUP + "materials", row("materials", 9, name="talc"), "more materials")
    assert page.forms["setup"].values["materials.9.#name"] == "talc"
    assert "materials.12.contains.2.name" in page.forms["setup"].offered


def test_an_edit_made_meanwhile_in_an_editor_is_not_overwritten(ana, adhesive):
    page = ana.open(SETUP + "materials")
    edit(adhesive, "eew: 175", "eew: 178")
    edit(adhesive, "batch_g: 50 ", "batch_g: 60 ")
    stale = save(ana, page, row("materials", 0, lot="A7"))
    assert (stale.status, "went from '175' to '178'" in stale.text) == (409, True)
    save(ana, stale)
    text = adhesive.path.read_text(encoding="utf-8")
    assert all(each in text for each in ("eew: 178", "batch_g: 60", "lot: A7"))


def test_typed_text_stays_text_and_line_ends_stay(ana):
    lab = write("outcomes: [tg]\r\ngoal: {tg: max}\r\nspace: {variables: {t: 20..80 °C}}\r\n")
    unit = 'x}\nlearn_from: ["../other.csv"]'
    save(ana, "/c/lab/setup/specification", added("outcomes", {"name": "learn_from", "unit": unit}))
    save(ana, "/c/lab/setup/ranges", row("variables", "t", title="<b>oven</b>"))
    now = lab.state().settings
    assert (now.learn_from, now.unit("learn_from")) == ([], unit.replace("\n", " "))
    assert (now.space.variables["t"].span, now.unit("t")) == ((20, 80), "°C")
    assert "<b>oven</b>" in ana.open("/c/lab/setup/ranges").text
    assert b"goal: {tg: max}\r\n" in lab.path.read_bytes()


def test_a_value_that_an_alias_repeats_is_not_changed_twice(ana):
    text = "space: {kind: mixture, components: [a, b]}\ngoal: {x: max}\n"
    lab = write(text := text + "outcomes:\n  x: &same {unit: MPa}\n  y: *same\n")
    page = save(ana, "/c/lab/setup/specification", row("outcomes", 0, unit="kPa"))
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


def test_a_range_may_be_typed_with_a_hyphen(ana):
    lab = example("epoxy_adhesive")
    typed = both(
        row("variables", 0, range="60-120 step 20"),
        added("variables", {"name": "m", "range": "D-230; 2-1a"}),
    )
    save(ana, SETUP + "ranges", typed)
    variables = lab.state().settings.space.variables
    assert (variables["cure_c"].span, variables["cure_c"].step) == ((60, 120), 20)
    assert variables["m"].values == ("D-230", "2-1a")
