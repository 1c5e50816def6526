from pathlib import Path

import pytest

from campaign.simulation import simulate
from campaign.simulation.rehearse import rehearse
from campaign.simulation.truth import FunctionTruth
from campaign.terminal import to_plain
from tests.lab import MINIMAL, abc_tg, write

TRUTH = """
def truth(x, rng):
    return None if x["c"] > 0.8 else 100 + 30 * x["a"] - 20 * x["c"] + rng.normal()
"""


def test_a_rehearsal_makes_the_same_choices_as_next():
    lab = write(MINIMAL + "seed: 4")
    rehearsed = rehearse(lab.state().settings, FunctionTruth(abc_tg, "tg", None), 4, 8)
    for expected in rehearsed:
        (run,) = lab.next()
        assert run.inputs == expected.inputs
        lab.record(run.id, {"tg": abc_tg(run.inputs)})


def test_a_function_as_truth_saves_runs_and_leaves_no_ledger(cli):
    lab = write()
    Path("lab.py").write_text(TRUTH)
    words = "simulate", "--truth", "lab.py:truth", "--seeds", 3, "--runs", 15, "--workers", 1
    assert "runs saved" in cli(*words, "--plot", "curves.png").text
    assert Path("curves.png").stat().st_size > 10_000
    assert not lab.ledger_path.exists()
    assert "No function" in cli("simulate", "--truth", "lab.py:other", code=2).text


def test_results_do_not_depend_on_the_backend():
    from distributed import LocalCluster

    lab, options = write(), {"seeds": 2, "runs": 7}
    Path("lab.py").write_text(TRUTH)
    alone = to_plain(simulate(lab, "lab.py", workers=1, **options))
    assert to_plain(simulate(lab, "lab.py", workers=2, **options)) == alone
    with LocalCluster(
        n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        assert (
            to_plain(simulate(lab, "lab.py", scheduler=cluster.scheduler_address, **options))
            == alone
        )


@pytest.mark.parametrize(
    ("goal", "title"), [("{tg: max, b2: max}", "Hypervolume"), ("{tg: [100, 110]}", "Runs with Tg")]
)
def test_other_goals_have_their_own_curves(goal, title):
    lab = write(MINIMAL.replace("[tg]", "[tg, b2]").replace("{tg: max}", goal))
    result = simulate(lab, lambda x: {"tg": abc_tg(x), "b2": x["b"]}, seeds=1, runs=12, workers=1)
    assert result.progress[0].title.startswith(title)
    assert result.progress[0].plan.median[-1] > result.progress[0].random.median[-1]


def test_a_published_campaign_of_process_variables(cli, shared_data):
    lab = write("""
space:
  variables:
    MW_epoxy: {min: 370, max: 3800}
    MW_curing_agent: {min: 230, max: 4000}
    r: {min: 0.75, max: 1.5}
    T_cure: {min: 90, max: 210, step: 5}
outcomes: {sigma_ad: {unit: MPa}}
goal: {sigma_ad: max}
""")
    table = shared_data / "campaigns" / "epoxy_adhesive.csv"
    assert len(lab.import_table(table).added) == 51
    assert lab.import_table(table).known == 51
    assert lab.next()[0].predicted["sigma_ad"]["mean"] > 20
    assert "35.8 MPa" in cli("report", "--html", "page.html").text
    (progress,) = simulate(lab, table, seeds=12, runs=15, workers=1).progress
    assert progress.plan.median[-1] >= 30
    assert progress.plan.median[-1] > progress.random.median[-1]
