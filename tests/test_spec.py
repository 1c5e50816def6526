"""What a campaign file may say, and the errors for what it may not."""

import re
from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.lab import MINIMAL, edit, example, fill, write

BLOCK = """\
space:
  kind: mixture
  components:
    a: {max: 0.5}
    b:
    c:
      min: 0.1
outcomes:
  tg: {unit: °C}
goal: {tg: max}
"""


@pytest.mark.parametrize(
    "text",
    [
        BLOCK.replace("0.5", "50%").replace("0.1", "10 %"),
        BLOCK.replace("0.1", "0,1"),
        BLOCK.replace("kind: mixture", "Kind: Mixture").replace("tg: max", "tg: Maximise"),
        BLOCK.replace("\n", "\r\n"),
        BLOCK.replace("kind: ", "kind:\u00a0"),
        "---\n# A title\n\n" + BLOCK,
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_ordinary_variations_give_the_same_settings(text, encoding):
    Path("other.yaml").write_bytes(text.encode(encoding))
    assert Campaign.open("other").state().settings.plain == write(BLOCK).state().settings.plain


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("min:", "mni:", "line 7.*Did you mean 'min'"),
        ("outcomes", "outcome", "line 8.*Did you mean 'outcomes'"),
        ("0.5", "0,5", "line 4.*decimals with a point"),
        ("0.5", "50", "line 4.*0.25 or 25%"),
        ("0.5", "half", "line 4.*max should be a number, but is 'half'"),
        ("    b:", "    a:", "line 5.*given twice"),
        ("    b:", "\tb:", "line 5.*tab"),
        ("    b:", "    b: {min: 0.95}", "line 3.*105.0%"),
        ("    b:", "    status:", "line 5.*taken"),
        ("tg: max", "tq: max", "line 10.*not an outcome"),
        ("tg: max", "tg: [100, 80]", "line 10.*from low to high"),
        ("tg: max", "cost: min", "line 10.*price.*a, b, c"),
        ("goal: {tg: max}", "phases: [{strategy: steer, runs: 2}]", "line 10.*window"),
        ("goal:", "bench: {batch_g: 1, min_dose_g: 2}\ngoal:", "line 10.*too small"),
        ("  kind", "  variables: {t: [0,5, 1,5]}\n  kind", "line 2.*decimal mark"),
        ("{tg: max}", "[" * 200 + "]" * 200, "limit of 20 levels"),
        ("{tg: max}", "&g {tg: *g}", "limit|valid"),
        ("{tg: max}", "{tg: max}\n#" + "x" * 300_000, "limit of 0.25 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_with_its_line(old, new, said):
    with pytest.raises(CampaignError, match=said):
        write(BLOCK.replace(old, new))


def test_an_alias_bomb_is_refused():
    levels = [f"l{i}: &l{i} [{', '.join([f'*l{i - 1}'] * 9)}]" for i in range(1, 12)]
    with pytest.raises(CampaignError, match="aliases"):
        write("\n".join(["l0: &l0 [x]", *levels]))


def test_init_writes_a_file_whose_commented_lines_all_work(cli):
    cli("init", "mine")
    assert "exists already" in cli("init", "mine", code=2).text
    lab = Campaign.open("mine")
    text = lab.path.read_text(encoding="utf-8")
    lab.path.write_text(re.sub(r"(?m)^( *)# (?=\w+:|  )", r"\1", text), encoding="utf-8")
    (run,) = lab.next()
    assert {"resin_a", "hardener_index", "accelerator", "cure_c"} <= set(run.inputs)
    assert run.weigh_g["silica"] == 30


def test_a_component_switched_off_and_one_added_keep_old_results():
    lab = fill(write(), 12)
    edit(lab, "[a, b, c]", "{a: {max: 0}, b: {}, c: {}, d: {}}")
    (run,) = lab.next()
    assert (run.strategy, run.inputs["a"]) == ("optimize", 0)
    assert lab.table()["d"].tolist()[:12] == [0] * 12
    assert lab.report().outcomes["tg"].one_step_ahead["gp"].n == 7
    assert lab.log()[-1].changes[0] == "settings: a max from 1 to 0; d added"


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("[a, b, c]", "[a, b, d]", "contain c.*max: 0"),
        ("[tg]", "{tg: {unit: K}}", "are in °C"),
        ("[a, b, c]}", "[a, b, c], variables: {t: [1, 2]}}", "earlier"),
        ("goal:", "phases: [{strategy: random, runs: 9}]\ngoal:", "Phase 1 has ended"),
    ],
)
def test_an_edit_that_reinterprets_the_past_is_refused_but_blocks_no_result(cli, old, new, said):
    lab = fill(write(), 6)
    (run,) = lab.next()
    edit(lab, old, new)
    assert re.search(said, cli("next", code=2).text)
    assert "last logged" in cli("record", run.id, "--tg", 111).err
    assert lab.logged().experiments[run.id].values == {"tg": 111}


def test_a_new_variable_has_its_earlier_value_in_old_runs():
    lab = fill(write(), 6)
    edit(lab, "[a, b, c]}", "[a, b, c], variables: {t: {min: 100, max: 200, earlier: 120}}}")
    (run,) = lab.next()
    assert lab.table()["t"].tolist() == [120] * 6 + [run.inputs["t"]]


def test_a_broken_file_does_not_block_a_result(cli):
    lab = write(MINIMAL)
    lab.next()
    lab.path.write_text("space: [")
    cli("record", 1, "--tg", 99)
    assert ",99.0," in cli("export").out


def test_a_masterbatch_is_fixed_once_something_is_measured():
    old, new = "204.229, active_h: 3", "204.229, active_h: 4"
    lab = example()
    lab.next()
    edit(lab, old, new)
    assert lab.status().measured == 0
    edit(lab, new, old)
    lab.record(1, {"tg": 100})
    edit(lab, old, new)
    with pytest.raises(CampaignError, match="Earlier runs"):
        lab.next()


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("eew: 187", "eew: 220"),
        ("price: 60", "max: 0"),
        ("  basis:", "  max_components: 2\n  basis:"),
    ],
)
def test_a_waiting_sheet_says_when_an_edit_has_outdated_it(cli, old, new):
    lab = example()
    assert "before your edit" not in cli("next").text
    edit(lab, "    gaba: ", "    glycine: {molar_mass: 75.07, active_h: 3}\n    gaba: ")
    assert "before your edit" not in cli("next").text
    edit(lab, old, new)
    said = cli("next").text
    assert "before your edit" in said
    assert "To make 100 g" not in said
