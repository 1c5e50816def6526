"""The one check of a result, by each road in, and corrections of single specimens."""

import pytest

from campaign.domain.result_check import CONFIRM
from campaign.errors import CampaignError
from tests.lab import abc, blends, write_csv


def lab_with(outcome, earlier=()):
    """A campaign with this one outcome and its earlier results, and the ID of a waiting run."""
    name = outcome.partition(":")[0]
    lab = abc(f"{{{outcome}}}", f"{{{name}: max}}", "phases: [{strategy: random, runs: 50}]")
    id = lab.next()[0].id
    for blend, value in zip(blends(len(earlier)), earlier, strict=True):
        lab.add(blend, {name: value}, confirm=True)
    return lab, id, name


@pytest.mark.parametrize(
    ("outcome", "earlier", "typed", "says"),
    [
        ("tg: {}", (), [121, 12.2, 120], "12.2 be 122"),
        ("tg: {}", (), [-41, 40, -39], "40 be -40"),
        ("tg: {unit: K}", (), [393, 420], "disagree"),
        ("shear: {unit: MPa}", (), [21.4, 214], "214 be 21.4"),
        ("shear: {unit: MPa}", (18, 22, 25), [214, 21.4], "214 be 21.4"),
        ("shear: {unit: MPa}", (), [21.4, 3100], "disagree"),
        ("modulus: {unit: GPa}", (), [0.31, 3.0, 3.1], "0.31 be 3.1"),
        ("uptake: {unit: '%'}", (), [0.35, 0.036, 0.34], "0.036 be 0.36"),
        ("enthalpy: {unit: J/g}", (), [-450, -44.1], "-44.1 be -441"),
        ("gel_time: {unit: min}", (), [">240", 24], "disagree"),
        ("shear: {unit: MPa}", (), "21.4 ± 80", "scatter"),
        ("shear: {unit: MPa}", (), [21, 0, 22], "disagree"),
        ("viscosity: {}", (), 0, "above 0"),
        ("modulus: {unit: MPa}", (), 0, "above 0"),
        ("flow: {unit: mPa·s, plausible: [0, 9000]}", (), 0, "above 0"),
        ("k: {unit: W/(m·K)}", (), 0, "above 0"),
        ("lap: {unit: MPa}", (), -21.4, "above 0"),
        ("y: {}", (12, 90, 700, 8000), 0, "above 0"),
        ("y: {}", (12, 90, 700, 8000), -300, "above 0"),
    ],
)
def test_a_likely_slip_is_asked_about(outcome, earlier, typed, says):
    lab, id, name = lab_with(outcome, earlier)
    before = lab.ledger_path.read_bytes()
    for road in (lambda **k: lab.record(id, **k), lambda **k: lab.add({"a": 1}, **k)):
        with pytest.raises(CampaignError, match=says) as question:
            road(values={name: typed})
        assert (question.value.field, question.value.remedy) == (name, CONFIRM)
    assert lab.ledger_path.read_bytes() == before
    assert lab.record(id, {name: typed}, confirm=True).experiment.status == "measured"


@pytest.mark.parametrize(
    ("outcome", "earlier", "typed"),
    [
        ("tg: {}", (), [118, 125, 121]),
        ("tg: {}", (), [-2, 0, 0.3, 4]),
        ("shear: {unit: MPa}", (), [8.1, 21.4, 15]),
        ("shrinkage: {unit: '%'}", (), [0.01, 0.1, 0.1]),
        ("shrinkage: {unit: '%'}", (), [0, 0.3]),
        ("sigma: {unit: MPa}", (), 0),
        ("strength: {}", (0.02, 3, 5, 35), [0, 0, 0]),
        ("shear: {unit: MPa}", (5, 18, 25), [0, 1.5, 2]),
        ("retained: {unit: '%'}", (0.01, 3, 40, 90), 0),
        ("strain: {}", (0.01, 0.3, 4, 90), "0.07 ± 0.15"),
        ("shrinkage: {unit: '%'}", (0.1, 1.2, 2.5), [0.2, 1.3]),
        ("warp: {unit: mm}", (), [-2, 3, 0.1]),
        ("warp: {unit: mm}", (-3, 1, 2), [0.2, 2.5]),
        ("residual_stress: {unit: MPa}", (), -12),
        ("lap: {unit: MPa, plausible: [-50, 50]}", (), -12),
        ("y: {}", (0.4, 12, 17, 25), -3),
        ("y: {}", (-5, 12, 90, 700, 8000), 0),
        ("gel_time: {unit: min}", (), [">24", 240]),
        ("viscosity: {}", (), "<0.1"),
    ],
)
def test_ordinary_results_pass(outcome, earlier, typed):
    lab, id, name = lab_with(outcome, earlier)
    assert lab.record(id, {name: typed}).experiment.status == "measured"


def test_a_further_specimen_is_checked_with_those_on_record(cli):
    lab, id, _ = lab_with("tg: {}")
    cli("record", id, "--tg", 120)
    assert "12.1 be 121" in cli("record", id, "--tg", 12.1, "--add", code=2).text
    cli("record", id, "--tg", 12.1, "--add", "--confirm")
    assert lab.state().find(id).results["tg"].specimens == [120, 12.1]
    assert "--confirm" in cli("add", "a=1", "--tg", 21.4, "--tg", 214, code=2).text
    cli("add", "a=1", "--tg", 21.4, "--tg", 214, "--confirm")


@pytest.mark.parametrize(
    ("cells", "says"), [(["121; 12.2; 120", 80], "12.2 be 122"), (["121", 0], "above 0")]
)
def test_an_imported_row_is_asked_about_too(cells, says):
    lab = abc("[tg, y]", "{tg: max}")
    rows = [[1, 0, 0, 100, 12], [0, 1, 0, 101, 700], [0, 0, 1, 102, 8000], [0.5, 0.5, 0, *cells]]
    table = write_csv("old.csv", [*"abc", "tg", "y"], rows)
    with pytest.raises(CampaignError, match=f"row 5.*{says}"):
        lab.import_table(table)
    assert not lab.state().experiments
    assert len(lab.import_table(table, confirm=True).added) == 4
    assert lab.import_table(table).known == 4


def test_confirming_lifts_no_plausible_range():
    lab, id, _ = lab_with("tg: {}")
    with pytest.raises(CampaignError, match="mean 121"):
        lab.record(id, {"tg": 1210}, confirm=True)


@pytest.mark.parametrize("order", [(0, 1), (1, 0), (0, 2), (2, 0)])
def test_with_no_declared_unit_psi_is_never_pooled_with_a_bare_number(order):
    lab, id, _ = lab_with("shear: {}")
    table = write_csv("old.csv", [*"abc", "shear (psi)"], [[1, 0, 0, 3100]])
    roads = [
        lambda: lab.record(id, {"shear": 21}),
        lambda: lab.import_table(table),
        lambda: lab.add({"b": 1}, {"shear": "3100 psi"}),
    ]
    roads[order[0]]()
    with pytest.raises(CampaignError, match="no declared unit"):
        roads[order[1]]()
    assert len(lab.state().measured()) == 1


def test_a_correction_drops_no_specimen_unasked(cli):
    lab, id, _ = lab_with("shear: {unit: MPa}")
    lab.record(id, {"shear": [18.1, 71.3, 17.5]})
    words = "record", id, "--shear", 17.3, "--correct", "swapped digits", "--json"
    assert "71.3 (no. 2)" in " ".join(cli(*words[:-1], code=2).text.split())
    cli(*words, "--specimen", 4, code=2)
    cli("record", id, "--shear", 17.3, "--specimen", 2, code=2)
    assert lab.state().find(id).results["shear"].specimens == [18.1, 71.3, 17.5]
    assert cli(*words, "--specimen", 2).json["specimens"] == {"shear": [18.1, 17.3, 17.5]}
    assert cli(*words, "--specimen", "all").json["specimens"] == {"shear": [17.3]}


def test_a_mended_specimen_is_checked_with_the_others():
    lab, id, _ = lab_with("gel_time: {unit: min}")
    lab.record(id, {"gel_time": [">240", 230, 200]})
    with pytest.raises(CampaignError, match="disagree"):
        lab.record(id, {"gel_time": 22}, correct="slip", specimen=3)
    done = lab.record(id, {"gel_time": 220}, correct="slip", specimen=3)
    assert done.experiment.results["gel_time"].specimen_texts == [">240", "230", "220"]


def test_a_rating_of_one_specimen_can_be_mended():
    lab, id, _ = lab_with("tack: {levels: [wet, dry]}")
    lab.record(id, {"tack": "dry; wet; dry"})
    done = lab.record(id, {"tack": "dry"}, correct="slip", specimen=2)
    assert done.experiment.results["tack"].ratings == ["dry"] * 3
