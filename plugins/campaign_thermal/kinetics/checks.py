"""What a set of runs can and cannot support, said in the user's words."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from campaign.plugin import Message, Remedy
from campaign_thermal.gas_constant import GAS_CONSTANT_KJ
from campaign_thermal.kinetics.cure_run import COMPLETE_CURE, CureRun, count_programmes
from campaign_thermal.kinetics.isoconversional import (
    EnergyCurve,
    Kissinger,
    log_reduced_times,
    vyazovkin,
)
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.kinetics.regression import LEAST_PROGRAMMES
from campaign_thermal.kinetics.scores import RunScore, left_out_rmse_conversion

# Below this conversion the order n, and with it the end of cure, is an extrapolation.
LEAST_FINAL_ALPHA = 0.8
_MOST_ENTHALPY_DEVIATION = 0.3  # of the median
# Peaks of one resin scatter about Kissinger's line with the pan's contact and the sample's age.
_STRAY_PEAK_K = 2.5
_WIDEST_SCATTER_K = 5.0  # as a standard deviation
_WIDEST_USUAL_GAP_K = 3.5  # as a median: two materials, each at every rate, lie either side of it
_MOST_TIME_FACTOR = 4.0  # a cure in several steps alone can give 2
_MOST_EA_SPREAD = 0.3  # of the median
_LOADING_S = 30.0  # the least time in which a sample reaches its temperature
_MOST_UNSEEN_ALPHA = 0.1  # reached before the signal of a hold settles
_GOOD_R2_CONVERSION, _GOOD_R2_RATE = 0.99, 0.9
_GOOD_UNSEEN_ERROR = 0.1  # in conversion

CUT_SHORT_REASON = "It ends before curing does, so its heat is unknown. Run it hotter or longer."
PEAK_JUMPS_WARNING = (
    "The highest peak is not the same step of the cure in every ramp, so Kissinger's method gives "
    "no activation energy."
)


def too_few_programmes(runs: Sequence[CureRun]) -> str | None:
    """The refusal if there are under three different heating rates and holds; else None."""
    if count_programmes(runs) >= LEAST_PROGRAMMES:
        return None
    return Message(
        "The activation energy needs at least three heating rates or hold temperatures that cure "
        "the resin. Add runs (3, 5, 10 and 20 K/min), or if you know it, ",
        Remedy("ea", example="KJ_MOL"),
        ".",
    )


def never_cured(runs: Sequence[CureRun]) -> str | None:
    """The refusal for runs of which none nears full cure; else None."""
    furthest = max(run.final_conversion for run in runs)
    if furthest >= LEAST_FINAL_ALPHA:
        return None
    return (
        f"No run finishes curing: the furthest reaches α = {furthest:.2f}, so no model and no "
        "overall activation energy are given. Add a run that goes hotter or longer."
    )


def enthalpy_warnings(runs: Sequence[CureRun]) -> list[str]:
    """A warning for each ramp whose heat is far from the median."""
    heats = {run: run.enthalpy_j_g for run in runs if run.is_ramp and run.enthalpy_j_g}
    median = float(np.median(list(heats.values()))) if heats else 0.0
    return [
        f"{run.name}: its enthalpy of {heat:.0f} J/g is {abs(heat / median - 1):.0%} "
        f"{'above' if heat > median else 'below'} the median of {median:.0f} J/g. Check its mass "
        "and baseline, and that it is the same material."
        for run, heat in heats.items()
        if abs(heat / median - 1) > _MOST_ENTHALPY_DEVIATION
    ]


def mixed_materials(runs: Sequence[CureRun], peaks: Kissinger | None) -> str | None:
    """The refusal for runs that cannot be of one material; else None.

    `peaks` is Kissinger's line through the ramps, or None if there are too few for one.
    """
    reason = _peaks_disagree(runs, peaks) or _times_disagree(runs)
    if reason is None and 2 * len(enthalpy_warnings(runs)) >= max(len(runs), 3):
        reason = "their enthalpies disagree"
    if reason is None:
        return None
    return (
        f"These runs do not look like one material: {reason}. No activation energy or model is "
        "given. Analyse each material's files on their own."
    )


def _peaks_disagree(runs: Sequence[CureRun], peaks: Kissinger | None) -> str | None:
    if peaks is None:
        return None
    if peaks.ea_kj_mol.value <= 0:
        return "their peaks do not move up with the heating rate"
    gaps_k = np.abs(peaks.off_line_k)
    scatter_k = np.sqrt(np.sum(gaps_k**2) / (len(gaps_k) - 2))
    if scatter_k <= _WIDEST_SCATTER_K and np.median(gaps_k) <= _WIDEST_USUAL_GAP_K:
        return None
    name = [run for run in runs if run.is_ramp][int(gaps_k.argmax())].name
    return f"their peaks miss a common Kissinger line, by {gaps_k.max():.1f} K for {name}"


def has_stray_peak(peaks: Kissinger | None) -> bool:
    """Whether a ramp lies so far off the others' line that least squares would follow it."""
    return peaks is not None and bool(np.abs(peaks.off_line_k).max() > _STRAY_PEAK_K)


def stray_peak_warning(peaks: Kissinger, robust: bool) -> str:
    """The warning for a ramp that lies off Kissinger's line.

    `peaks` is the least-squares line, and `robust` says whether repeated medians replaced it.
    """
    text = f"The peaks lie up to {np.abs(peaks.off_line_k).max():.1f} K off Kissinger's line. "
    if robust:
        text += (
            "The activation energies are therefore from repeated medians, which one stray run "
            f"moves less; least squares gives {peaks.ea_kj_mol.value:.1f} kJ/mol by Kissinger. "
        )
    return text + "Repeat a run or add a heating rate to narrow the intervals."


def _times_disagree(runs: Sequence[CureRun]) -> str | None:
    """With isotherms: one energy must explain how long every run takes to the same conversion."""
    level = np.array([min(0.5, 0.6 * min(run.final_conversion for run in runs))])
    energy = vyazovkin(runs, level).ea_kj_mol
    if all(run.is_ramp for run in runs) or not np.isfinite(energy[0]):
        return None
    if energy[0] <= GAS_CONSTANT_KJ * max(run.temperature_k.max() for run in runs):
        return "the hotter runs do not cure faster"
    logs = np.array([log_reduced_times(run, level, energy)[0, 0] for run in runs])
    gaps = np.abs(logs - np.nanmean(logs))
    if (factor := float(np.exp(np.nanmax(gaps)))) <= _MOST_TIME_FACTOR:
        return None
    name = runs[int(np.nanargmax(gaps))].name
    return f"{name} is {factor:.1f} times off the pace that one activation energy allows"


def is_cut_too_short(fitted: FittedRun) -> bool:
    """Whether a run stops inside its exotherm, too early for the fit to supply the rest."""
    run = fitted.run
    if fitted.baseline_is_fitted:
        return run.is_ramp and run.final_conversion < LEAST_FINAL_ALPHA
    return not run.ends_on_baseline


def unfinished_warning(fitted: FittedRun) -> str | None:
    """The warning for a run that ends short of full cure; else None."""
    run, reached = fitted.run, fitted.run.final_conversion
    if fitted.stall:
        return (
            f"{run.name}: cure stalls at α = {reached:.2f}, as when the resin vitrifies. The "
            "chemistry was fitted to the early part, and a diffusion factor to the rest."
        )
    if reached >= COMPLETE_CURE:
        return None
    text = f"{run.name}: it ends short of full cure, at α = {reached:.2f}."
    if run.is_ramp and run.per_mass:
        text += " The rest of its enthalpy comes from the model."
    return text


def fast_start_warning(fitted: FittedRun) -> str | None:
    """The warning for a hold that cures fast before its signal settles; else None."""
    run = fitted.run
    if run.is_ramp or run.heat_flow is None or fitted.baseline_is_fitted:
        return None
    if max(run.curve.conversion[0], _LOADING_S * run.curve.rate_per_s[0]) < _MOST_UNSEEN_ALPHA:
        return None
    return (
        f"{run.name}: the sample is already curing fast when the signal settles, so the start "
        "of its cure is an estimate. A cooler hold would be more reliable."
    )


def several_steps_warning(curve: EnergyCurve) -> str | None:
    """The warning for an activation energy that moves with conversion; else None."""
    core = curve.core
    if not len(core) or np.ptp(core) <= _MOST_EA_SPREAD * abs(np.median(core)):
        return None
    return (
        f"The activation energy moves between {core.min():.0f} and {core.max():.0f} kJ/mol as "
        "cure proceeds, which points to several steps. Any single figure is only an apparent value."
    )


def poor_fit_reason(runs: Sequence[CureRun], scores: Sequence[RunScore]) -> str | None:
    """Why a rate law with these scores should not predict; None if it may."""

    def shortfall(score: RunScore) -> float:
        return max(_GOOD_R2_CONVERSION - score.r2_conversion, (_GOOD_R2_RATE - score.r2_rate) / 5)

    run, score = max(zip(runs, scores, strict=True), key=lambda pair: shortfall(pair[1]))
    if shortfall(score) <= 0:
        return _poor_prediction(scores)
    return (
        f"One step cannot describe these runs: on {run.name} the rate law reaches R² of only "
        f"{score.r2_conversion:.3f} for conversion and {score.r2_rate:.2f} for rate. The cure may "
        "have several steps, or the files may mix materials."
    )


def _poor_prediction(scores: Sequence[RunScore]) -> str | None:
    if (error := left_out_rmse_conversion(scores)) is None or error <= _GOOD_UNSEEN_ERROR:
        return None
    return (
        f"The rate law follows these runs, but misses one that it has not seen by {error:.2f} in "
        "conversion."
    )
