"""A substitute keeps a fixed mix ratio, where a small move of the index does it."""

import pytest

from tests.lab import write

FIXED = """
materials:
  DGEBA: {eew: 190}
  twin: {eew: 184}
  short: {eew: 160}
  amine: {ahew: 47.5}
space:
  kind: formulation
  mix_ratio: {mass: 4}
  parts:
    resin: {choose: [DGEBA, twin, short]}
    hardener: {of: [amine], index: 0.8..1.1}
outcomes: [tg]
goal: {tg: max}
"""


def ratio(run):
    return sum(run.weigh_g.values()) / run.weigh_g["amine"] - 1


@pytest.mark.parametrize(("new", "expected"), [("twin", 4), ("short", 160 / 47.5)])
def test_a_swap_keeps_the_ratio_if_it_can_and_tells_of_the_index(new, expected):
    lab = write(FIXED)
    lab.add({"resin": "DGEBA", "hardener_index": 1}, {"tg": 100})
    runs = lab.next(repeat=1, swap={"DGEBA": new})
    assert ratio(lab.state().experiments[2]) == pytest.approx(expected, abs=0.01)
    assert ("the index is 0.968 in place of 1.000" in " ".join(runs.notes)) == (new == "twin")
