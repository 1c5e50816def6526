"""A waiting run's sheet: its size, its lots, and its doses after a slip at the balance."""

import pytest

from tests.formulations import ADHESIVE, EEW, index_of
from tests.lab import edit, write
from tests.test_two_part import index, ml, text


@pytest.fixture
def lab():
    lab = write(ADHESIVE)
    lab.add(
        {"DGEBA": 100 * 0.7, "novolac": 30, "IPDA": 15, "D-230": 10, "silica": 54, "2E4MI": 0.5},
        by_mass=True,
    )
    return lab


def sheet(cli, *options):
    return cli("sheet", 1, *options, "--json").json["experiments"][0]


def poured(**grams):
    return [word for name, mass in grams.items() for word in ("--poured", f"{name}={mass:.2f}")]


def test_a_run_keeps_its_batch_size(cli, lab):
    resized = sheet(cli, "--batch-g", 54)["weigh_g"]
    assert sum(resized.values()) == pytest.approx(54)
    edit(lab, "outcomes:", "bench: {batch_g: 20}\noutcomes:")
    (again,) = cli("next", "--json").json["experiments"]
    assert again["weigh_g"] == resized and not again["outdated"]
    cli("record", 1, "--tg", 120, "--weighed", "silica=16.3")
    (row,) = cli("export", "--json").json["experiments"]
    assert (row["DGEBA_g"], row["silica_g"]) == (resized["DGEBA"], 16.3)
    assert sum(sheet(cli, "--batch-g", 2000)["weigh_g"].values()) == pytest.approx(2000)
    assert sheet(cli)["weigh_g"] == resized


def test_a_size_given_with_the_result_is_kept_and_is_no_weighing(cli, lab):
    cli("record", 1, "--tg", 120, "--batch-g", 250)
    assert sum(sheet(cli)["weigh_g"].values()) == pytest.approx(250)
    assert not lab.state().experiments[1].weighed_g


def test_after_one_slip_the_rest_keeps_the_formulation(cli, lab):
    plan = sheet(cli)["weigh_g"]
    found = sheet(cli, *poured(DGEBA=1.08 * plan["DGEBA"]))
    assert found["after_slip"]["keeps"] == "formulation"
    assert found["weigh_g"] == pytest.approx({n: 1.08 * g for n, g in plan.items()}, abs=0.02)
    cli("record", 1, "--tg", 120)
    assert cli("export", "--json").json["experiments"][0]["IPDA_g"] == found["weigh_g"]["IPDA"]


@pytest.mark.parametrize("slipped", ["novolac", "IPDA"])
def test_doses_out_of_proportion_keep_the_index(cli, lab, slipped):
    plan = sheet(cli)["weigh_g"]
    cup = {"DGEBA": plan["DGEBA"], "novolac": plan["novolac"]} | {
        slipped: round(1.2 * plan[slipped], 2)
    }
    found = sheet(cli, *poured(**cup))
    assert cup.items() <= found["weigh_g"].items() and found["after_slip"]["keeps"] == "index"
    assert index_of(found["weigh_g"]) == pytest.approx(index_of(plan), rel=3e-3)
    assert found["after_slip"]["top_up_g"]["DGEBA"] == pytest.approx(1.2 * plan["DGEBA"], abs=0.05)
    state = lab.state()
    made = state.inputs(state.experiments[1])
    assert made["DGEBA"] == pytest.approx(cup["DGEBA"] / (cup["DGEBA"] + cup["novolac"]))


def test_it_says_when_nothing_left_can_restore_the_index(cli, lab):
    plan = sheet(cli)["weigh_g"]
    cup = {n: plan[n] for n in ("DGEBA", "novolac", "D-230")} | {"IPDA": 1.3 * plan["IPDA"]}
    said = cli("sheet", 1, *poured(**cup)).text
    assert "Nothing that is left to weigh can restore the index" in said and "top up DGEBA" in said


@pytest.mark.parametrize(
    ("words", "refusal"),
    [
        ("DGEBA=390", "against"),
        ("DGEBA=0", "against"),
        ("DGEBA=-1", "against"),
        ("sand=3", "not on"),
    ],
)
def test_a_mistyped_slip_changes_nothing(cli, lab, words, refusal):
    before = lab.ledger_path.read_bytes()
    assert refusal in cli("sheet", 1, "--poured", words, code=2).text
    assert lab.ledger_path.read_bytes() == before


def test_a_slip_in_a_two_part_product_keeps_its_ratio(cli):
    write(text(ratio="{volume: 3}")).next(
        set={"filler_vol_percent": 50, "BDDGE": 0.1, "alumina": 0.5}
    )
    plan = sheet(cli)
    side = plan["sides"]["A"]
    assert (
        "A.alumina or B.alumina" in cli("sheet", 1, *poured(alumina=side["alumina"]), code=2).text
    )
    found = sheet(cli, *poured(DGEBA=side["DGEBA"], BDDGE=1.5 * side["BDDGE"]))
    assert index(found["weigh_g"]) == pytest.approx(index(plan["weigh_g"]), rel=5e-3)
    assert ml(found["sides"]["A"]) / ml(found["sides"]["B"]) == pytest.approx(3, rel=0.01)


def test_a_waiting_run_is_reissued_for_a_new_lot_and_old_runs_stay(cli, lab):
    lab.record(lab.next(more=True)[0].id, {"tg": 120})
    plan, old = sheet(cli, "--batch-g", 60), cli("export", "--json").json["experiments"][1]
    edit(lab, "eew: 187, price: 4, lot: A1", "eew: 196, price: 4, lot: A2")
    assert "sheet 1 --reissue" in cli("next").text
    anew = sheet(cli, "--reissue")
    assert (anew["lots"], anew["outdated"]) == ({"DGEBA": "A2"}, False)
    assert sum(anew["weigh_g"].values()) == pytest.approx(60)
    assert index_of(anew["weigh_g"], EEW | {"DGEBA": 196}) == pytest.approx(plan["index"], rel=3e-3)
    assert cli("export", "--json").json["experiments"][1] == old
    assert "has been mixed" in cli("sheet", 2, "--reissue", code=2).text
    cli("undo")
    assert sheet(cli)["weigh_g"] == plan["weigh_g"]
