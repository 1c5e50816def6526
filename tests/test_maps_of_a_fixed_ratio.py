"""A report in which the mix ratio leaves only a thread of each map. Results are simulated."""

from pathlib import Path

from tests.lab import write

FILE = """
materials:
  soft: {oh_number: 110, density: 1.0}
  oil: {oh_number: 160, density: 0.96}
  hard: {oh_number: 380, density: 1.04}
  MDI: {nco_percent: 31, density: 1.23}
  ATH: {density: 2.42}
space:
  kind: formulation
  mix_ratio: {volume: 4}
  parts:
    polyol: {of: [soft, oil, hard]}
    filler: {of: [ATH], wt_percent: 30..60}
    isocyanate: {of: [MDI], index: 0.9..1.2}
outcomes: [shore, strain]
goal: {shore: max, strain: 500..}
"""


def test_it_is_drawn_without_blank_maps(cli):
    lab = write(FILE)
    for run in lab.next(12, strategy="random"):
        hard = run.inputs["hard"]
        lab.record(run.id, {"shore": 40 + 60 * hard, "strain": 200 - 150 * hard})
    assert cli("report", "--html", "report.html").code == 0
    assert "Blank areas" not in Path("report.html").read_text(encoding="utf-8")
