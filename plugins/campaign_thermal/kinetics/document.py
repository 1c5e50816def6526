"""A kinetic analysis for the terminal and the page."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from campaign.plugin.analyses import Answer
from campaign.plugin.output import Block, Document, Grid, Plot, Section, number
from campaign_thermal.kinetics import plots
from campaign_thermal.kinetics.analysis import Kinetics, Modelling
from campaign_thermal.kinetics.isoconversional import Estimate
from campaign_thermal.kinetics.landmarks import landmarks
from campaign_thermal.kinetics.malek import Malek
from campaign_thermal.kinetics.model_free_fit import ModelFreeFit
from campaign_thermal.kinetics.refinement import FittedRun
from campaign_thermal.kinetics.scores import RunScore, left_out_rmse_conversion

_MODELS = {
    "nth-order": ("Nth order", "dα/dt = k1 (1 - α)^n"),
    "sestak-berggren": ("Šesták-Berggren", "dα/dt = k2 α^m (1 - α)^n"),
    "kamal-sourour": ("Kamal-Sourour", "dα/dt = (k1 + k2 α^m) (1 - α)^n"),
    "kamal-sourour-2e": ("Kamal-Sourour, two Ea", "dα/dt = (k1 + k2 α^m) (1 - α)^n"),
}
_PARAMETERS = {
    "ea_kj_mol": "Ea, kJ/mol",
    "e1_kj_mol": "E1, kJ/mol",
    "e2_kj_mol": "E2, kJ/mol",
    "a1_per_s": "A1, 1/s",
    "a2_per_s": "A2, 1/s",
    "alpha0": "Starting α",
}
_SHOWN_LEVELS = (0.1, 0.3, 0.5, 0.7, 0.9)


def document(result: Kinetics) -> Document:
    """A section for each result that the runs support."""
    sections = [_runs(result)] if result.runs else []
    if result.energies:
        sections.append(_energies(result))
    if result.malek:
        sections.append(_malek(result.malek))
    if result.modelling:
        sections.append(_model(result.modelling, not result.predicts_model_free))
    if result.model_free:
        sections.append(_model_free(result.model_free, result.predicts_model_free))
    return Document("Cure kinetics", sections)


def answers(result: Kinetics) -> list[Answer]:
    """The model that predicts, the activation energy and the heat of cure, where they are known."""
    found = []
    if modelling := result.modelling:
        name, scores = _MODELS[modelling.chosen.fit.family.key][0], modelling.chosen.scores
        is_adequate = modelling.adequate
        if (free := result.model_free) and result.predicts_model_free:
            name, scores, is_adequate = "Model-free", free.scores, free.adequate
        error = left_out_rmse_conversion(scores)
        remark = "" if error is None else f"Off by {error:.1%} of cure on a run it has not seen"
        found.append(Answer("Cure model", name, remark if is_adequate else "A poor fit"))
    if ea := result.ea_kj_mol:
        interval = f"95 %: {ea.low:.0f} to {ea.high:.0f}"
        found.append(Answer("Activation energy", f"{ea.value:.0f} kJ/mol", interval))
    if result.modelling and result.enthalpy_j_g:
        found.append(
            Answer("Heat of full cure", f"{result.enthalpy_j_g:.0f} J/g", "The runs' median")
        )
    return found


def _runs(result: Kinetics) -> Section:
    rows = []
    for run in result.runs:
        marks = landmarks(run)
        peak = f"{marks.peak_c:.1f} °C" if run.is_ramp else f"{number(marks.peak_s / 60, 1)} min"
        cells = [number(marks.onset_c, 1), peak, number(marks.end_c, 1)]
        rows.append([Path(run.name).name, run.programme, *cells, number(run.enthalpy_j_g, 1)])
    blocks: list[Block] = [Grid(["File", "Run", "Onset °C", "Peak", "End °C", "ΔH J/g"], rows)]
    if result.modelling and result.enthalpy_j_g:
        blocks.append(f"The heat of full cure is {result.enthalpy_j_g:.1f} J/g (the median).")
    if signals := [run for run in result.runs if run.heat_flow is not None]:
        caption = "Heat flow, exotherm up, with the baseline (dashed) and the area integrated."
        size = (6.8, 0.4 + 2.0 * ((len(signals) + 1) // 2))
        blocks.append(Plot("baselines", caption, partial(plots.draw_baselines, signals), size))
    return Section("Runs", blocks)


def _energies(result: Kinetics) -> Section:
    rows = []
    for method, curve in result.energies.items():
        by_level = dict(zip(curve.alpha.tolist(), curve.ea_kj_mol.tolist(), strict=True))
        cells = [number(by_level[level], 1) for level in _SHOWN_LEVELS]
        rows.append([plots.METHOD_NAMES[method], *cells, _with_interval(curve.median())])
    header = ["kJ/mol at α", *map(str, _SHOWN_LEVELS), "Median (95 %)"]
    blocks: list[Block] = [Grid(header, rows)]
    if result.kissinger:
        blocks.append(
            f"Kissinger, from the peaks, in kJ/mol: {_with_interval(result.kissinger.ea_kj_mol)}."
        )
    caption = "Activation energy against conversion. The band is Friedman's 95 % interval."
    blocks.append(Plot("activation-energy", caption, partial(plots.draw_energies, result)))
    return Section("Activation energy", blocks)


def _malek(malek: Malek) -> Section:
    rows = [
        [
            each.run.programme,
            *(number(alpha, 3) for alpha in (each.alpha_p, each.alpha_m, each.alpha_p_inf)),
            number(each.a_per_s),
        ]
        for each in malek.runs
    ]
    verdict = "The maxima do not point to one model."
    if malek.points_to:
        verdict = (
            f"The maxima point to an {malek.points_to} reaction: A α^m (1 - α)^n with "
            f"m = {malek.m:.2f}, n = {malek.n:.2f} and A = {number(malek.a_per_s)} /s."
        )
    caption = "Málek's functions. For a single step, all runs fall on one curve."
    plot = Plot("malek", caption, partial(plots.draw_malek, malek), (6.8, 3.0))
    return Section(
        "Málek's test", [Grid(["Run", "αp", "αM", "αp∞", "A, 1/s"], rows), verdict, plot]
    )


def _model(modelling: Modelling, predicts: bool) -> Section:
    chosen = modelling.chosen
    title, equation = _MODELS[chosen.fit.family.key]
    parameters = [
        [_PARAMETERS.get(name, name), number(each.value), number(each.low), number(each.high)]
        for name, each in chosen.fit.parameters.items()
    ]
    mark = "chosen" if predicts else "best"
    rivals = [
        [
            f"{title} ({mark})" if each is chosen else _MODELS[each.fit.family.key][0],
            number(min(score.r2_conversion for score in each.scores), 4),
            _per_cent(each.left_out_rate_error),
            number(each.left_out_rmse_conversion, 4),
        ]
        for each in modelling.candidates
    ]
    blocks: list[Block] = [
        f"{title}: {equation}, with k = A exp(-E/RT).",
        Grid(["Parameter", "Value", "95 % from", "to"], parameters),
        _scores(modelling.runs, chosen.scores),
        Grid(["Model", "Least R² of α", "Error in rate, %", "Error in α"], rivals),
    ]
    if fixed := chosen.fit.family.fixed_ea_kj_mol:
        blocks.insert(1, f"Ea was fixed at {fixed:g} kJ/mol; the intervals take it as exact.")
    blocks += _fit_plots(modelling.runs, "fit", "the rate law")
    return Section("Rate law" if modelling.adequate else "Rate law (a poor fit)", blocks)


def _model_free(model_free: ModelFreeFit, predicts: bool) -> Section:
    rmse = left_out_rmse_conversion(model_free.scores)
    error = (
        f"On a run that it has not seen it is off by {rmse:.4f} "
        f"in α, and by a factor of {model_free.time_factor:.2f} in the time to a conversion."
    )
    if not predicts:
        return Section("Model-free prediction (not chosen)", [error])
    blocks: list[Block] = [
        f"The rate comes from Friedman's line at each conversion, with no rate law. {error} "
        "This is the model that is saved.",
        _scores(model_free.runs, model_free.scores),
        *_fit_plots(model_free.runs, "model-free", "the model-free prediction"),
    ]
    return Section(
        f"Model-free prediction ({'chosen' if model_free.adequate else 'a poor fit'})", blocks
    )


def _scores(runs: Sequence[FittedRun], scores: Sequence[RunScore]) -> Grid:
    rows = [
        [
            each.run.programme,
            number(score.r2_conversion, 4),
            number(score.r2_rate, 4),
            number(score.left_out_rmse_conversion, 4),
        ]
        for each, score in zip(runs, scores, strict=True)
    ]
    unseen = "Errors are for a heating rate or hold that was left out of the fit."
    return Grid(["Run", "R² of α", "R² of rate", "Error in α"], rows, unseen)


def _fit_plots(runs: Sequence[FittedRun], name: str, predictor: str) -> list[Plot]:
    found = []
    for is_ramp, kind in ((True, "ramps"), (False, "isotherms")):
        if shown := [each for each in runs if each.run.is_ramp == is_ramp]:
            caption = f"Conversion and rate of the {kind}: measured, and {predictor} (dashed)."
            found.append(
                Plot(f"{name}-{kind}", caption, partial(plots.draw_fit, shown), (6.8, 3.2))
            )
    return found


def _per_cent(share: float | None) -> str:
    return number(None if share is None else 100 * share, 1)


def _with_interval(estimate: Estimate | None) -> str:
    if estimate is None:
        return "-"
    return f"{estimate.value:.1f} ({estimate.low:.1f} to {estimate.high:.1f})"
