"""The search for a specification, in small simulated labs whose answers are known."""

import numpy as np
import pytest
import torch
from botorch.acquisition.analytic import LogProbabilityOfFeasibility
from botorch.acquisition.logei import qLogProbabilityOfFeasibility
from botorch.models.model import Model
from botorch.posteriors import GPyTorchPosterior
from botorch.sampling import SobolQMCNormalSampler
from gpytorch.distributions import MultitaskMultivariateNormal, MultivariateNormal

from campaign import CampaignError
from campaign.fitted_campaign import FittedCampaign
from campaign.spaces.sampler import Sampler
from campaign.strategies.meet import SpecificationSearch
from campaign.validation.stopping import reason_to_stop
from tests.lab import abc, blends, bring, edit, write

POTTING = """
materials:
  DGEBA:   {eew: 187, density: 1.16, viscosity: 12000}
  diluent: {eew: 130, density: 1.07, viscosity: 15}
  tough:   {eew: 300, density: 1.1, viscosity: 60000, contains: {rubber: 40%}}
  D-230:   {ahew: 60, density: 0.95, viscosity: 9.5, tg: 90}
  alumina: {density: 3.9, particle_um: 20, shape: sphere, conductivity: 30}
space:
  kind: formulation
  parts:
    resin: {of: {DGEBA: {}, diluent: {max: 25%}, tough: {max: 40%}}}
    hardener: {of: [D-230], index: 0.9..1.1}
    filler: {of: [alumina], wt_percent: 55..92}
  variables: {cure_c: 60..120}
outcomes:
  viscosity: {unit: mPa·s}
  k: {unit: W/(m·K), property: conductivity}
  shock: {levels: [fail, pass]}
goal: {viscosity: ..20000, k: 1.2.., shock: pass}
"""


def fitted_of(lab):
    state = lab.state()
    return FittedCampaign(state, Sampler(state.settings))


def rounds(lab, measure, count, size=4):
    """Make and record so many rounds. `measure` gives None for a paste."""
    made = []
    for _ in range(count):
        for run in lab.next(size):
            results = measure(run.inputs)
            lab.record(run.id, results, failed=None if results else "a paste")
            made.append(run)
    return made


def potting(x):
    if (filler := x["filler_wt_percent"]) > 85:
        return None
    solids = filler / 3.9 / (filler / 3.9 + (100 - filler) / 1.1)
    liquid = 900 * np.exp(2 * x["tough"] - 6 * x["diluent"])
    return {
        "viscosity": round(liquid * (1 - solids / 0.66) ** -1.7),
        "k": round(0.19 * np.exp(3.8 * solids), 2),
        "shock": "pass" if x["tough"] > 0.2 else "fail",
    }


def potted(diluent, tough, filler, index=1, cure_c=90):
    shares = {"DGEBA": 1 - diluent - tough, "diluent": diluent, "tough": tough}
    return shares | {"hardener_index": index, "filler_wt_percent": filler, "cure_c": cure_c}


def two_outcomes(x):
    return {"tg": 80 + 60 * x["a"] + 20 * x["b"], "strength": 30 + 40 * x["c"] + 10 * x["b"]}


def test_the_first_round_is_aimed_by_the_data_sheets_and_has_no_paste():
    runs = write(POTTING.replace("[fail, pass]", "[fail, pass], rises_with: [rubber]")).next(4)
    results = [potting(run.inputs) for run in runs]
    assert all(results) and all(run.strategy == "meet" for run in runs)
    assert all(set(run.predicted) == {"viscosity", "k", "shock"} for run in runs)
    assert sum(each["k"] > 1 and each["shock"] == "pass" for each in results) >= 2
    assert "likeliest to pass" in runs[0].why and "waiting would miss" in runs[1].why


def test_random_runs_leave_out_what_cannot_be_mixed():
    runs = write(POTTING).next(30, strategy="random")
    assert 78 < max(run.inputs["filler_wt_percent"] for run in runs) < 88


def test_a_test_that_always_failed_sends_the_search_to_more_rubber():
    lab, rng = write(POTTING), np.random.default_rng(0)
    for tough in [0.08, 0.12, *[0] * 12]:
        x = potted(rng.uniform(0.1, 0.25), tough, *rng.uniform([76, 0.9, 60], [80, 1.1, 120]))
        lab.add(x, potting(x))
    assert max(run.inputs["tough"] for run in rounds(lab, potting, 1)) > 0.2


def test_one_failure_sends_a_whole_round_further_in_the_stated_direction():
    lab = write(POTTING.replace("[fail, pass]", "[fail, pass], rises_with: [rubber]"))
    lab.add(x := potted(0.2, 0.15, 78), potting(x))
    assert all(run.inputs["tough"] > 0.2 for run in lab.next(4))


def test_an_input_that_a_law_holds_at_zero_is_tried_for_an_outcome_without_one():
    file = POTTING.replace("shock: {levels: [fail, pass]}", "peel: {}")
    lab, rng = (
        write(file.replace("shock: pass", "peel: 5..").replace("..20000", "..3500")),
        np.random.default_rng(0),
    )
    for _ in range(14):
        x = potted(rng.uniform(0.15, 0.25), 0, *rng.uniform([76, 0.9, 60], [80, 1.1, 120]))
        measured = {name: potting(x)[name] for name in ("viscosity", "k")}
        lab.add(x, measured | {"peel": 4.7 + rng.normal(0, 0.1)})
    assert sum(run.inputs["tough"] > 0.15 for run in lab.next(4)) >= 2


def test_after_pastes_the_search_works_its_way_up_in_filler():
    lab = write(POTTING.replace(", shock: pass}", "}").replace("1.2..", "1.3.."))
    for x in (potted(0.1, 0, 56), potted(0.2, 0.1, 60), potted(0.05, 0.3, 58)):
        lab.add(x, potting(x))
    for x in (potted(0.1, 0.1, 86), potted(0.2, 0, 88), potted(0, 0.2, 87)):
        lab.add(x, failed="a paste")
    results = filter(None, (potting(run.inputs) for run in rounds(lab, potting, 2)))
    assert any(each["k"] >= 1.3 and each["viscosity"] <= 20000 for each in results)


def test_the_highest_tg_is_sought_among_the_dry():
    def measure(x):
        surface = "dry" if x["a"] < 0.4 else "tacky" if x["a"] < 0.6 else "wet"
        return {"tg": 80 + 60 * x["a"] + 20 * x["b"], "surface": surface}

    lab = write(
        "space: {kind: mixture, components: [a, b, c, d]}\ngoal: {tg: max, surface: dry}\n"
        "outcomes: {tg: {}, surface: {levels: [wet, tacky, dry]}}"
    )
    bring(lab, blends(15, names="abcd"), measure)
    results = [measure(run.inputs) for run in rounds(lab, measure, 3)]
    dry = [each["tg"] for each in results if each["surface"] == "dry"]
    assert len(dry) >= 5 and max(dry) > 112


@pytest.mark.parametrize("aim", ["max", "110.."])
def test_a_new_slow_test_holds_nothing_up(aim):
    lab = bring(abc("[tg, strength]", f"{{tg: {aim}, strength: 45..}}"), blends(12), two_outcomes)
    edit(lab, "strength]", "strength, aged]")
    edit(lab, "45..}", "45.., aged: 88..}")
    runs = lab.next(3)
    results = [two_outcomes(run.inputs) for run in runs]
    assert all(each["tg"] > 105 and each["strength"] > 43 for each in results)
    assert any("aged" in note for note in runs.notes)
    assert "leaves out aged" in lab.recommend()[0].why


def test_a_new_hardener_is_tried_where_its_data_sheet_gives_hope():
    lab = write(
        "materials:\n  DGEBA: {eew: 187, viscosity: 12000}\n  BDDGE: {eew: 130, viscosity: 15}\n"
        "  D-230: {ahew: 60, viscosity: 9.5, tg: 90}\n  D-400: {ahew: 115, viscosity: 22, tg: 50}\n"
        "  IPDA: {ahew: 42.6, viscosity: 18, tg: 155}\n  HDDGE: {like: BDDGE, eew: 147}\n"
        "space:\n  kind: formulation\n  parts:\n    resin: {of: {DGEBA: {}, BDDGE: {max: 30%}}}\n"
        "    hardener: {of: [D-230, D-400], index: 1}\n"
        "outcomes: {viscosity: {unit: mPa·s}, tg: {unit: °C}}\ngoal: {viscosity: ..500, tg: 100..}"
    )

    def measure(x):
        thin = x["BDDGE"] + x.get("HDDGE", 0)
        tg = 50 + 40 * x["D-230"] + 100 * x.get("IPDA", 0) - 150 * thin
        return {"viscosity": round(1000 * np.exp(-6 * thin)), "tg": round(tg, 1)}

    for thin, short in np.random.default_rng(0).uniform(0, [0.3, 1], (8, 2)).round(2):
        x = {"DGEBA": 1 - thin, "BDDGE": thin, "D-230": short, "D-400": 1 - short}
        lab.add(x, measure(x))
    edit(lab, "D-400], index", "D-400, IPDA], index")
    edit(lab, "BDDGE: {max: 30%}", "BDDGE: {max: 0}, HDDGE: {max: 30%}")
    results = [measure(run.inputs) for run in lab.next(2)]
    assert any(each["viscosity"] <= 500 and each["tg"] >= 100 for each in results)


@pytest.mark.parametrize("goal", ["tg: 125.., strength: 50..", "tg: max"])
def test_a_cure_that_becomes_a_variable_is_explored_with_the_recipe(goal):
    lab = bring(abc("[tg, strength]", f"{{{goal}}}"), blends(15), two_outcomes)
    variables = "{cure_c: {min: 60, max: 140, earlier: 80}, cure_h: {min: 1, max: 8, earlier: 4}}"
    edit(lab, "[a, b, c]", f"[a, b, c], variables: {variables}")
    runs = lab.next(4)
    assert np.ptp([run.inputs["cure_c"] for run in runs]) > 30
    assert np.ptp([run.inputs["cure_h"] for run in runs]) > 2


def test_a_short_cure_can_be_the_aim_and_a_batch_shares_its_oven():
    lab = bring(abc("[tg, strength]", "{tg: 105.., strength: 45..}"), blends(10), two_outcomes)
    edit(
        lab, "[a, b, c]", "[a, b, c], variables: {cure_h: {min: 1, max: 8, earlier: 4, per: batch}}"
    )
    edit(lab, "45..}", "45.., cure_h: min}")
    (hours,) = {run.inputs["cure_h"] for run in lab.next(3)}
    assert hours < 4


def test_a_pass_is_confirmed_once_and_then_its_margin_is_widened():
    lab = abc("[tg, strength]", "{tg: 102.., strength: 48..}")
    missing = [
        x for x in blends(14) if two_outcomes(x)["tg"] < 102 or two_outcomes(x)["strength"] < 48
    ]
    narrow = {"a": 0.39, "b": 0.0, "c": 0.61}
    bring(lab, [*missing, narrow], two_outcomes)
    repeat, wider, _ = rounds(lab, two_outcomes, 1, size=3)
    assert repeat.inputs == pytest.approx(narrow) and "confirms" in repeat.why
    results = two_outcomes(wider.inputs)
    assert "wider margin" in wider.why and results["tg"] > 104 and results["strength"] > 49
    assert lab.next()[0].inputs != pytest.approx(narrow)


def test_a_run_that_is_too_dear_has_not_passed():
    lab = write(
        "space: {kind: mixture, components: {a: {price: 9}, b: {price: 1}, c: {price: 1}}}\n"
        "outcomes: [tg, strength]\ngoal: {tg: 100.., strength: 45.., cost: ..3.5}"
    )
    runs = [{"a": 0.5, "b": 0, "c": 0.5}, {"a": 0.1, "b": 0.8, "c": 0.1}, {"a": 0, "b": 0, "c": 1}]
    (run,) = bring(
        lab, [*runs, {"a": 1, "b": 0, "c": 0}, {"a": 0, "b": 1, "c": 0}], two_outcomes
    ).next()
    assert "which passed" not in run.why and run.inputs["a"] <= 2.5 / 8 + 1e-6


def test_a_lone_window_is_steered_and_meet_takes_no_direction():
    lab = bring(abc("[tg, strength]", "{tg: 100..110}"), blends(6), two_outcomes)
    assert lab.next()[0].strategy == "steer"
    with pytest.raises(CampaignError, match="limits alone"):
        lab.next(strategy="meet", goal={"tg": "max"})


@pytest.mark.parametrize(("steps", "ends"), [((0, 0.02, 0.04, 0.06, 0.5), False), (None, True)])
def test_no_gain_counts_the_cost_until_the_front_is_filled(steps, ends):
    lab = write(
        "space: {kind: mixture, components: {a: {price: 10}, b: {price: 1}}}\n"
        "outcomes: {tg: {useful_gain: 5}}\ngoal: {cost: min, tg: max}\n"
        "phases: [{strategy: optimize, until: no_gain}]"
    )
    shares = [*steps, *(1 - np.array(steps[:4])), 0.92, 0.08] if steps else np.linspace(0, 1, 21)
    bring(lab, [{"a": a, "b": 1 - a} for a in shares], lambda x: {"tg": 80 + 60 * x["a"]})
    phase = lab.state().settings.plan[0].model_copy(update={"goal": lab.state().settings.goal})
    assert bool(reason_to_stop(fitted_of(lab), phase, 3)) == ends


class Joint(Model):
    """Independent GPs as one BoTorch model."""

    num_outputs = 2

    def __init__(self, gps, is_measured=False):
        super().__init__()
        self.gps, self.is_measured = gps, is_measured

    def posterior(self, X, **_):
        def normal(gp):
            means, covariances = zip(*map(gp.joint, X.numpy()), strict=True)
            if self.is_measured:
                covariances = [gp.predict(rows).sd_measured[:, None] ** 2 for rows in X.numpy()]
            return MultivariateNormal(*(torch.tensor(np.array(v)) for v in (means, covariances)))

        each = list(map(normal, self.gps))
        return GPyTorchPosterior(MultitaskMultivariateNormal.from_independent_mvns(each))


def test_the_chances_of_a_run_and_of_a_batch_are_botorchs():
    lab = bring(abc("[tg, strength]", "{tg: 113.., strength: 49..}"), blends(4), two_outcomes)
    fitted, rng = fitted_of(lab), np.random.default_rng(0)
    search = SpecificationSearch(fitted, fitted.settings.goal)
    for _ in range(3):
        fitted.waiting = np.vstack([fitted.waiting, search.choose(rng).row])
    gps = [fitted.gp("tg"), fitted.gp("strength")]
    batch, ends = torch.from_numpy(fitted.waiting), {0: (113.0, None), 1: (49.0, None)}
    each = LogProbabilityOfFeasibility(Joint(gps, is_measured=True), ends)(batch[:, None])
    assert search.limits.log_chance(fitted.waiting) == pytest.approx(each.numpy(), abs=1e-4)
    limits = [lambda y: 113 - y[..., 0], lambda y: 49 - y[..., 1]]
    sampler = SobolQMCNormalSampler(torch.Size([4096]), seed=0)
    any_one = qLogProbabilityOfFeasibility(Joint(gps), limits, sampler)(batch[None]).exp().item()
    assert 0.1 < any_one < 0.95 and search.chance_so_far(rng) == pytest.approx(any_one, abs=0.06)


def test_a_failed_test_leans_the_search_to_the_modifiers_and_leaves_the_prediction_alone():
    lab = write(POTTING)
    for cure_c in (85, 95):
        lab.add(x := potted(0.15, 0.15, 78, cure_c=cure_c), potting(x))
    assert sum(run.inputs["tough"] > 0.2 for run in lab.next(4)) >= 2
    less, more = (lab.predict(potted(0.15, tough, 78)).predicted["shock"] for tough in (0.05, 0.25))
    assert more["chances"]["pass"] == pytest.approx(less["chances"]["pass"], abs=0.05)
