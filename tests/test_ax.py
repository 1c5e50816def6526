import pytest
from ax.api.client import Client

from tests.lab import MINIMAL, abc_tg, edit, fill, write


def test_ax_loads_an_export_and_continues_from_it(cli):
    lab = write(MINIMAL.replace("[a, b, c]", "[a, gamma, c]"))
    fill(lab, 10, lambda x: abc_tg(x | {"b": x["gamma"]}))
    lab.add({"c": 1}, failed="porous")
    edit(
        lab,
        "c]}",
        "c], constraints: [{sum: [c], max: 0.5}], variables: {cat: {values: [x, y], earlier: x}}}",
    )
    cli("export", "--format", "ax", "--to", "ax.json")
    client = Client.load_from_json_file("ax.json")
    trials = client.summarize()
    assert trials["trial_status"].tolist() == ["COMPLETED"] * 10 + ["ABANDONED"]
    assert trials["y0_tg"][:10].tolist() == pytest.approx(lab.table()["tg"][:10].tolist())
    (suggested,) = client.get_next_trials(1).values()
    assert suggested["x0_a"] + suggested["x1_gamma"] + suggested["x2_c"] == pytest.approx(1)
    assert client.summarize()["generation_node"].iloc[-1] == "MBM"


def test_ax_as_the_engine_gives_a_weighable_formulation():
    plan = "bench: {min_dose_g: 2}\nphases: [{strategy: optimize, engine: ax}]"
    (run,) = fill(write(MINIMAL + plan), 10).next()
    assert "Ax" in run.why
    assert abc_tg(run.inputs) > 120
    assert all(grams == 0 or grams >= 2 for grams in run.weigh_g.values())
    assert sum(run.weigh_g.values()) == pytest.approx(100)
