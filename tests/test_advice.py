"""The best run, what blocks, and what would have to give."""

from pathlib import Path

from campaign import Campaign


def lab_of(text, runs):
    Path("lab.yaml").write_text(text, "utf-8")
    lab = Campaign.open("lab.yaml")
    for inputs, values in runs:
        lab.add(inputs, values, confirm=True)
    return lab


FILLED = """
materials: {resin: {price: 4}, alumina: {price: 9}}
space:
  kind: formulation
  parts:
    base: {of: [resin]}
    filler: {of: [alumina], wt_percent: 0..%d}
outcomes: {viscosity: {unit: Pa·s}, k: {}}
goal: %s
"""


def viscosity(filler):
    return 2 * 1.149 ** (filler - 60)


def k(filler):
    return 0.7 + 0.04 * (filler - 60)


def filled(goal, most=85):
    runs = [
        ({"filler_wt_percent": f}, {"viscosity": viscosity(f), "k": k(f)})
        for f in range(60, min(most, 82) + 1, 2)
    ]
    return lab_of(FILLED % (most, goal), runs)


def test_conflicting_limits_give_the_nearest_miss_and_how_far_each_must_give(cli):
    filled("{viscosity: ..12, k: 1.3..}")
    found = cli("recommend", "--json").json
    (first,) = found["recommendations"]
    assert 72.8 < first["inputs"]["filler_wt_percent"] < 75.2
    assert first["weighing_tolerance"] is None and found["blocker"] in ("viscosity", "k")
    relax = {each["outcome"]: each for each in found["relax"]}
    assert (relax["viscosity"]["limit"], relax["k"]["limit"]) == (12, 1.3)
    assert 16.06 < relax["viscosity"]["to"] < 18 and 1.174 < relax["k"]["to"] < 1.216
    for name, each in relax.items():
        limits, filler = (
            {"viscosity": 12, "k": 1.3, name: each["to"]},
            each["inputs"]["filler_wt_percent"],
        )
        assert viscosity(filler) <= limits["viscosity"] and k(filler) >= limits["k"]
        assert each["chance"] >= 0.8
    text = cli("recommend").text
    assert "Ease viscosity from 12 Pa·s to" in text and "tolerates" not in text
