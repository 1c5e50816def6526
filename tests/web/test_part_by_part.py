"""Formulations are laid out by their parts on every page. All results are simulated."""

from tests.web.test_standing import BENCH, filled


def test_the_list_of_runs_and_the_handover_name_each_part(ana, adhesive):
    state = adhesive.state()
    in_one_line = state.settings.describe(state.inputs(state.experiments[1]))
    # Two runs; then two batch cards, the data sheet and mixing off ratio.
    for address, count in {"runs": 2, "runs/1/handover": 4}.items():
        text = ana.open(f"/c/epoxy_adhesive/{address}").text
        assert text.count("Filler 20 wt% silica") == count
        assert in_one_line not in text


def test_the_nearest_miss_and_the_offers_name_each_part(ana):
    advice = filled().advice()
    below = ana.open(f"{BENCH}recommendation").text.partition("So far")[2]
    assert f"The nearest miss is run {advice.best_run.id}. It misses" in below
    assert below.count("and this passes with a chance of") == len(advice.relax) == 2
    for each in (advice.best_run, *advice.relax):
        assert f"Solids {each.inputs['solids_wt_percent']:.3g} wt%" in below
        assert each.formulation not in below
