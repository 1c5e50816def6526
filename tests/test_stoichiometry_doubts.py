"""Nothing reactive counts as inert unsaid, and an edit of a lot reaches the right runs."""

from pathlib import Path

import pytest

from campaign import Campaign, CampaignError
from tests.formulations import ADHESIVE, formulation, index_of
from tests.lab import edit, write, write_csv

FOAM = """\
materials: {materials}
space:
  kind: formulation
  parts:
    base:    {{of: [polyol]}}
    blowing: {{of: [{blowing}], phr: 3}}
    iso:     {{of: [MDI], index: 1.0..1.1}}
outcomes: [rise]
goal: {{rise: max}}
"""
EPOXY = "DGEBA: {eew: 187}, IPDA: {ahew: 42.6}"
PARTS = "resin: {of: [DGEBA]}, hardener: {of: [IPDA], index: 0.9..1.1}"
BDDGE = "'C(CCOCC1CO1)COCC2CO2'"


def foam(blowing, entry):
    materials = f"{{polyol: {{oh_number: 56}}, MDI: {{nco_percent: 31.5}}, {blowing}: {entry}}}"
    return write(FOAM.format(materials=materials, blowing=blowing))


def foam_index(grams, water="agent"):
    return grams["MDI"] * 31.5 / 4202 / (grams["polyol"] * 56 / 56106 + grams[water] / 9.01)


def foam_on_shelf(header, more=()):
    rows = [["polyol", 56, "", ""], ["MDI", "", 31.5, ""], ["agent", "", "", 9.01]]
    header = ["Name", "OH number", "%NCO", header, *more]
    write_csv("shelf.csv", header, [row + [25] * len(more) for row in rows])
    return write(FOAM.format(materials="shelf.csv", blowing="agent"))


@pytest.mark.parametrize("header", ["AHEW g/eq", "AHEW (g/eq)", "ahew, g/mol", "AHEW [g/equiv]"])
def test_a_shelf_column_with_its_unit_is_read(header):
    (run,) = foam_on_shelf(header).next()
    assert foam_index(run.weigh_g) == pytest.approx(run.inputs["iso_index"], rel=1e-3)


@pytest.mark.parametrize("header", ["Equivalent weight", "EW (g/eq)", "Äquivalentgewicht"])
def test_an_unread_number_of_an_unweighted_material_is_asked_about(header):
    with pytest.raises(CampaignError, match=r"shelf.csv, .*4.*agent has no.*9.01 under"):
        foam_on_shelf(header)


def test_an_unread_column_that_cannot_be_an_equivalent_weight_is_named():
    assert "'Stock (kg)'" in foam_on_shelf("AHEW", ["Stock (kg)"]).next().notes[0]


@pytest.mark.parametrize(
    ("name", "entry"),
    [("water", "{}"), ("DI water", "{}"), ("H2O", "{}"), ("glycerol", "{}"), ("x", "{smiles: O}")],
)
def test_what_could_react_in_a_urethane_is_asked_about(name, entry):
    with pytest.raises(
        CampaignError, match=f"line 1: {name} has no equivalent weight.*inert: true"
    ):
        foam(name, entry)


@pytest.mark.parametrize(
    ("materials", "parts", "words"),
    [
        (f"x: {{smiles: {BDDGE}}}", PARTS + ", thin: {of: [x], phr: 20}", "at 101.1 g/eq"),
        ("x: {smiles: 'NC(N)=NC#N'}", PARTS + ", more: {of: [x], phr: 2}", "reactive groups"),
        ("x: {like: DGEBA}", PARTS + ", more: {of: [x], phr: 20}", "like DGEBA"),
        ("x: {}", PARTS.replace("[IPDA]", "[IPDA, x]"), "stands in the hardener"),
        ("x: {}", PARTS.replace("[DGEBA]", "[DGEBA, x]"), "stands in the resin"),
        ("x: {eew: 60}", PARTS.replace("[IPDA]", "[IPDA, x]"), "x has an EEW, and stands with"),
        ("x: {ahew: 130}", PARTS.replace("[DGEBA]", "[DGEBA, x]"), "x has an AHEW, and stands"),
        ("x: {contains: {DGEBA: 40%}}, y: {like: x}", PARTS + ", m: {of: [y], phr: 9}", "like x"),
    ],
)
def test_what_could_react_in_an_epoxy_is_asked_about(materials, parts, words):
    with pytest.raises(CampaignError, match=words):
        formulation(f"{EPOXY}, {materials}", parts)


def test_the_sheet_names_what_it_took_as_inert(cli):
    materials = f"{EPOXY}, alcohol: {{inert: true}}, talc: {{}}, imid: {{smiles: 'Cn1ccnc1'}}"
    parts = PARTS.replace("[IPDA]", "{IPDA: {}, alcohol: {min: 20%, max: 30%}}")
    formulation(materials, parts + ", filler: {of: [talc], phr: 9}, more: {of: [imid], phr: 1}")
    assert "Taken as inert: alcohol, talc, imid." in cli("next").text


def started_with_a_doubt():
    """As an earlier release would have started it: with water that has no equivalent weight."""
    lab = foam("water", "{inert: true}")
    lab.next(2)
    edit(lab, "{inert: true}", "{}")
    ledger = Path("lab.ledger.json")
    ledger.write_text(ledger.read_text(encoding="utf-8").replace('"inert": true, ', ""), "utf-8")
    return Campaign.open("lab")


def test_a_started_campaign_with_a_doubt_records_and_exports_and_asks_before_a_sheet(cli):
    started_with_a_doubt()
    cli("record", 1, "--rise", 12)
    cli("status")
    assert len(cli("export", "--json").json["experiments"]) == 2
    for command in (["next"], ["next", "--more"], ["next", "--repeat", 1], ["sheet"]):
        assert "water has no equivalent weight" in cli(*command, code=2).text


def test_settling_the_doubt_gives_the_old_runs_their_true_index(cli):
    lab = started_with_a_doubt()
    grams = lab.record(1, {"rise": 12}).experiment.weigh_g
    edit(lab, "water: {}", "water: {ahew: 9.01}")
    assert "This corrects water" in cli("sheet", "--reissue").text
    made, waiting = cli("export", "--json").json["experiments"]
    assert (
        made["iso_index"]
        == pytest.approx(foam_index(grams, "water"))
        == pytest.approx(0.24, abs=0.02)
    )
    assert 1 <= foam_index(lab.state().experiments[2].weigh_g, "water") <= 1.1
    assert waiting["index"] == pytest.approx(waiting["iso_index"], rel=2e-3)


def mistyped(lot="lot: B7"):
    lab = write(ADHESIVE.replace("ahew: 42.6", f"ahew: 46.2, {lot}").replace(", , ", ", "))
    lab.next(2, set={"IPDA": 0.7})
    lab.record(1, {"tg": 120})
    lab.record(2, {"tg": 125}, weighed={"silica": 30.2})
    return lab


def indices(lab):
    state = lab.state()
    return [state.inputs(run)["hardener_index"] for run in state.live]


def true_indices(lab):
    return pytest.approx([index_of(r.weighed_g or r.weigh_g) for r in lab.state().live], rel=1e-6)


def test_an_edit_on_the_same_lot_reaches_its_runs_and_outlasts_the_next_lot(cli):
    lab = mistyped()
    edit(lab, "46.2", "42.6")
    assert "This corrects lot B7 of IPDA" in cli("record", 1, "--note", "mended").text
    assert indices(lab) == true_indices(lab)
    before = cli("export", "--json").json["experiments"]
    edit(lab, "42.6, lot: B7", "44, lot: B8")
    assert "Earlier runs keep the values of IPDA" in cli("record", 1, "--note", "opened").text
    edit(lab, "ahew: 44", "ahew: 43.5")
    after = Campaign.open("lab", lambda text: None).table()
    assert after["hardener_index"].tolist() == [row["hardener_index"] for row in before]
    assert after["cost"].tolist() == [row["cost"] for row in before]


def test_an_edit_with_no_named_lot_leaves_the_runs_alone_and_says_so(cli):
    lab = mistyped(lot="")
    before = indices(lab)
    edit(lab, "46.2", "42.6")
    assert "Only an edit on the same named lot" in cli("status").text
    assert indices(lab) == before


def test_a_merge_does_not_bring_back_a_corrected_value(cli):
    lab = mistyped()
    Path("laptop").mkdir()
    for name in ("lab.yaml", "lab.ledger.json"):
        Path("laptop", name).write_bytes(Path(name).read_bytes())
    Campaign.open("laptop/lab.yaml").next()
    for old, new in (("46.2", "42.6"), ("42.6, lot: B7", "44, lot: B8")):
        edit(lab, old, new)
        cli("record", 1, "--note", new, "-c", "lab")
    cli("merge", "laptop/lab.ledger.json", "-c", "lab")
    assert indices(lab) == true_indices(lab)


def test_a_change_of_over_a_quarter_is_asked_about(cli):
    lab = mistyped()
    edit(lab, "eew: 187", "eew: 18.7")
    assert "line 2: The EEW of DGEBA goes from 187 to 18.7" in cli("next", code=2).text
    assert "next --confirm" in cli("status", code=2).text
    assert "settings last logged" in cli("record", 1, "--note", "still works").text
    edit(lab, "eew: 18.7, price: 4, lot: A1", "eew: 250, price: 4, lot: A2")
    (sheet,) = cli("next", "--confirm", "--json").json["experiments"]
    assert sheet["lots"]["DGEBA"] == "A2"
    cli("status")


def test_an_amine_with_results_cannot_become_an_anhydride():
    lab = mistyped()
    edit(lab, "ahew: 46.2", "anhydride_ew: 46.2")
    with pytest.raises(CampaignError, match="used IPDA for its AHEW"):
        lab.next(confirm=True)


@pytest.mark.parametrize("batch_g", [20, 500])
def test_by_default_no_dose_is_a_trace(batch_g):
    lab = formulation(
        f"{EPOXY}, b: {{ahew: 60}}, c: {{ahew: 24}}, d: {{}}, e: {{}}",
        PARTS.replace("[IPDA]", "[IPDA, b, c]")
        + ", x: {of: [d], phr: 0..3}, y: {of: [e], phr: 0.1..4}",
        f"bench: {{batch_g: {batch_g}}}\nphases: [{{strategy: random}}]",
    )
    for grams in (run.weigh_g for run in lab.next(40)):
        hardeners = [grams[name] for name in ("IPDA", "b", "c") if grams[name]]
        assert min(filter(None, grams.values())) >= 0.09
        assert min(hardeners) >= 0.019 * sum(hardeners)
