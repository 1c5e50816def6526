import pandas as pd
import pytest

from campaign import CampaignError
from campaign.simulation import simulate
from tests.lab import edit, write, write_csv

DGEBA = "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
RESPELT = "c1(ccc(cc1)OCC1CO1)C(C)(C)c1ccc(OCC2OC2)cc1"
RESINS = {"DGEBA": DGEBA, "BDGE": "C(CCOCC1CO1)COCC1CO1", "RDGE": "c1cc(OCC2CO2)cc(OCC2CO2)c1"}
HARDENERS = {
    "DDS": "Nc1ccc(S(=O)(=O)c2ccc(N)cc2)cc1",
    "DETA": "NCCNCCN",
    "IPDA": "CC1(C)CC(N)CC(C)(CN)C1",
}


def pairs(resins=RESINS, hardeners=HARDENERS, space="", outcomes="[tg]"):
    shelves = "".join(
        f"  {key}:\n" + "".join(f"    {name}: {{smiles: '{s}'}}\n" for name, s in shelf.items())
        for key, shelf in (("resins", resins), ("hardeners", hardeners))
    )
    return write(
        f"space:\n  kind: pairs\n{shelves}  {space}\noutcomes: {outcomes}\ngoal: {{tg: max}}"
    )


def pair_tg(inputs):
    resin = {"DGEBA": 60, "RDGE": 40}.get(inputs["resin"], 0)
    return 40 + resin + {"DDS": 90, "IPDA": 50}.get(inputs["hardener"], 20)


def measure(lab, count):
    for _ in range(count):
        (run,) = lab.next()
        lab.record(run.id, {"tg": pair_tg(run.inputs)})
    return lab


def test_the_example_starts_with_five_different_resins_and_hardeners(cli):
    runs = cli("next", "resin_hardener", "--batch", 5, "--json").json["experiments"]
    assert [len({run["inputs"][role] for run in runs}) for role in ("resin", "hardener")] == [5, 5]


def test_the_weigh_sheet_is_stoichiometric_and_the_ratio_changes_it(cli):
    lab = pairs({"DGEBA": DGEBA}, {"DDS": HARDENERS["DDS"]}, "variables: {ratio: [1, 1.25]}")
    edit(lab, f"'{DGEBA}'", f"'{DGEBA}', eew: 187")
    for run in lab.next(2):
        phr = 100 * 248.3 / 4 / 187 / run.inputs["ratio"]
        assert 100 * run.weigh_g["DDS"] / run.weigh_g["DGEBA"] == pytest.approx(phr, abs=0.02)
        assert sum(run.weigh_g.values()) == pytest.approx(100)
    assert "33.2" in cli("next").out
    recorded = lab.record(1, weighed={"DGEBA": 187, "DDS": 248.3 / 8})
    assert recorded.experiment.inputs["ratio"] == pytest.approx(2, abs=1e-3)


def test_a_doubtful_equivalent_weight_is_asked_for(cli):
    lab = pairs({"DGEBA": DGEBA}, {"dicy": "N#CN=C(N)N"})
    assert "add ahew:" in cli("next").text
    edit(lab, "N)N'", "N)N', ahew: 12")
    assert cli("next", "--json").json["experiments"][0]["weigh_g"]["dicy"] > 5


def test_measured_pairs_are_not_suggested_again(cli):
    lab = measure(pairs(), 8)
    last = cli("next", "--batch", 4, "--json").json
    assert len(last["experiments"]) == 1
    assert "used up" in last["notes"][0]
    assert not lab.table().duplicated(["resin", "hardener"]).any()


@pytest.mark.parametrize(
    "words", [["--strategy", "explore"], ["--goal", "tg=100..160"], ["--goal", "tg=min"]]
)
def test_one_resin_and_five_hardeners(cli, words):
    lab = measure(pairs({"DGEBA": DGEBA}, HARDENERS | {"EDA": "NCCN", "MPD": "Nc1cccc(N)c1"}), 3)
    (run,) = cli("next", *words, "--json").json["experiments"]
    assert run["inputs"]["hardener"] not in lab.table()["hardener"][:3].tolist()


@pytest.mark.parametrize("smiles", ["NCCCC(=O)O.Cl", "C1CC", "NCCN"])
def test_a_bad_resin_is_refused_by_name_and_line(smiles):
    with pytest.raises(CampaignError, match="line 4: odd: "):
        pairs({"odd": smiles})


def test_literature_on_other_molecules_trains_but_is_never_suggested(cli):
    lab = pairs()
    rows = [[RESPELT, "NCCN", 120], [RESPELT, "NCCNCCN", 125], ["C(OCC1CO1)COCC1CO1", "NCCN", 30]]
    write_csv("paper.csv", ["resin_smiles", "hardener_smiles", "Tg (°C)"], rows)
    cli("import", "paper.csv", "--source", "literature")
    assert lab.table()["resin"][:2].tolist() == ["DGEBA", "DGEBA"]
    runs = lab.next(12, goal={"tg": "max"})
    assert len(runs) == 9
    assert {run.inputs["hardener"] for run in runs} == set(HARDENERS)
    one, other = (lab.predict({"resin": each, "hardener": "NCCCN"}) for each in ("dgeba", RESPELT))
    assert one == other
    assert one.extrapolation
    lab.export("out.csv")
    assert lab.import_table("out.csv").known == 3


@pytest.mark.parametrize("model", ["gp", "tg_ensemble"])
def test_the_report_has_a_map_of_measured_and_predicted_pairs(cli, model):
    measure(pairs(outcomes=f"{{tg: {{model: {model}}}}}"), 7)
    data = cli("report", "--json", "--html", "page.html").json
    grid = data["pair_map"]["tg"]
    assert (grid["resins"][0], grid["hardeners"][0]) == ("DGEBA", "DDS")
    assert sum(value is not None for row in grid["measured"] for value in row) == 7
    assert data["one_step_ahead"]["tg"][model]["n"] == 2


def test_a_used_molecule_cannot_be_swapped_but_can_be_retired():
    (lab := pairs()).add({"resin": "DGEBA", "hardener": "DETA"}, {"tg": 120})
    edit(measure(lab, 2), DGEBA, RESPELT)
    edit(lab, "NCCNCCN'", "NCCNCCN', available: false")
    assert all(run.inputs["hardener"] != "DETA" for run in lab.next(9))
    edit(lab, "NCCNCCN", "NCCN")
    with pytest.raises(CampaignError, match="another structure"):
        lab.next()


def test_a_replay_of_published_pairs_finds_high_tg_sooner_than_chance(shared_data):
    table = pd.read_csv(path := shared_data / "campaigns" / "epoxy_tg_pairs.csv")
    shelves = (
        {f"{role}{i}": s for i, s in enumerate(table[f"{role}_smiles"].unique())}
        for role in ("resin", "hardener")
    )
    (progress,) = simulate(pairs(*shelves), path, seeds=5, runs=20, workers=1).progress
    assert progress.plan.median[-1] >= table["tg_C"].quantile(0.97)
    assert progress.plan.median[5:].mean() > progress.random.median[5:].mean() + 10
