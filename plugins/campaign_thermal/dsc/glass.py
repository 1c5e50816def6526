"""The glass transition of a heating leg: a step towards endothermic between two straight lines."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.run import Floats
from campaign_thermal.shapes import (
    Line,
    Peak,
    first,
    noise_after,
    peaks_of,
    running_median,
    smooth,
    straight_stretch,
    summit,
)

LEAST_STEP_J_GK = 0.03  # a laminate with a fifth of resin still shows about 0.06
MOST_STEP_J_GK = 2.5  # more than the whole heat capacity of a resin
MAIN_CURE_J_G = 60.0  # after so much cure, a step says nothing of the sample that was put in
WIDEST_K = 60.0  # of the slope's peak at half height; anything wider is a bowed baseline
MOST_OVERSHOOT = 5.0  # steps; ageing adds a dip to a glass transition, but melting is far deeper
MOST_AGEING_J_G = 12.0
HIDDEN_TAIL_K = 3.0
SEARCH_SMOOTHING_K = (1.0, 2.5, 5.0)  # a wide, weak step shows only through the stronger ones


@dataclass(frozen=True)
class GlassTransition:
    onset_c: float
    midpoint_c: float  # half way between the two lines
    inflection_c: float
    end_c: float
    step: float  # in the curve's unit of heat flow, at the midpoint
    delta_cp_j_gk: float | None  # None if no mass is known
    before: Line  # heat flow against temperature
    after: Line
    span_c: tuple[float, float]  # of the rows that the lines were fitted to


def find_glass_transitions(curve: Curve, exotherms: Sequence[Exotherm]) -> list[GlassTransition]:
    """Every step outside the exotherms, the largest first."""
    rate_k_s = (curve.segment.rate_k_min or 0) / 60
    if curve.segment.kind != "heating" or not curve.is_analysable or rate_k_s <= 0:
        return []
    outline = curve.outline
    y, reacting = running_median(outline.heat_flow, 1), np.zeros(len(outline.time_s), dtype=bool)
    for exotherm in exotherms:
        time_s = curve.time_s[exotherm.rows]
        inside = (outline.time_s >= time_s[0]) & (outline.time_s <= time_s[-1])
        y[inside] = np.interp(outline.time_s[inside], time_s, exotherm.baseline)
        # A step whose end the exotherm hides is let down to the baseline gently.
        since_k = (outline.time_s[inside] - time_s[0]) * rate_k_s
        y[inside] += np.median(exotherm.excess[:5]) * np.exp(-since_k / HIDDEN_TAIL_K)
        reacting |= inside
        if exotherm.heat > MAIN_CURE_J_G * curve.scale:
            reacting |= outline.time_s > time_s[0]
    row_k, least = curve.row_k, LEAST_STEP_J_GK * curve.per_j_gk
    found: list[GlassTransition] = []
    for smoothing_k in SEARCH_SMOOTHING_K:
        sigma = float(np.clip(smoothing_k / row_k, 0.7, len(y) / 12))
        falling = -np.gradient(smooth(y, sigma))
        scatter = noise_after(outline.wander, sigma) / sigma
        for peak in peaks_of(falling, max(7 * scatter, least * row_k / WIDEST_K), most=8):
            at_c = outline.temperature_c[peak.top]
            is_known = any(step.span_c[0] < at_c < step.span_c[1] for step in found)
            if is_known or reacting[peak.top] or peak.width * row_k > WIDEST_K:
                continue
            step = _measure(curve, y, peak, row_k, rate_k_s)
            if step and step.step >= least and (step.delta_cp_j_gk or 0) <= MOST_STEP_J_GK:
                found.append(step)
    return sorted(found, key=lambda step: -step.step)


def _measure(
    curve: Curve, rough: Floats, peak: Peak, row_k: float, rate_k_s: float
) -> GlassTransition | None:
    x, noise = curve.outline.temperature_c, curve.outline.noise
    rows = np.arange(len(x))
    height = peak.prominence * peak.width
    sigma = min((noise / (0.004 * height)) ** 2 / 3.5, peak.width / 5)
    y, scatter = smooth(rough, sigma), noise_after(noise, sigma)
    sides = []
    for outward in (rows[peak.left :: -1], rows[peak.right :]):
        own = _plateau(y, outward, peak, row_k, scatter)
        if own is None:
            return None
        sides.append(own)
    before, after = (Line.fit(x[own], rough[own]) for own in sides)
    inner = slice(sides[0][0], sides[1][0] + 1)
    level, x, y = y, x[inner], y[inner]
    gap = before.over(x) - after.over(x)
    top = peak.top - inner.start
    # Lines that close in on each other belong to a bend, not to a step.
    near = gap[peak.left - inner.start : peak.right - inner.start + 1]
    fits = zip((before, after), sides, strict=True)
    wander = max(
        np.std(level[own] - line.over(curve.outline.temperature_c[own])) for line, own in fits
    )
    if (
        gap[top] <= 8 * max(scatter, wander)
        or near.min() < 0.6 * gap[top]
        or gap[top] < 0.15 * height
    ):
        return None
    progress = (before.over(x) - y) / np.maximum(gap, near.min())
    dip_j_g = np.maximum(after.over(x) - y, 0).sum() * row_k / rate_k_s / curve.scale
    if progress.max() > 1 + MOST_OVERSHOOT or dip_j_g > MOST_AGEING_J_G or progress.min() < -0.5:
        return None
    half = first(progress >= 0.5, 0)
    if half == 0:
        return None
    midpoint_c = float(np.interp(0.5, progress[half - 1 : half + 1], x[half - 1 : half + 1]))
    # A slope needs more smoothing than a level, however little noise there is.
    slope_sigma = max(sigma, peak.width / 12)
    falling = -np.gradient(smooth(rough, slope_sigma))[inner]
    flank = slice(peak.left - inner.start, peak.right - inner.start + 1)
    steepest = flank.start + int(falling[flank].argmax())
    inflection_c, slope = summit(x, falling, steepest, 0.2 * peak.prominence)
    # Smoothing widened the step, as variances add; take that back out of its slope.
    deviation = gap[top] / (np.sqrt(2 * np.pi) * max(slope, peak.prominence / 2))
    slope /= np.sqrt(max(0.5, 1 - (slope_sigma / deviation) ** 2))
    tangent = Line.through(x[steepest], y[steepest], -slope / row_k)
    onset_c, end_c = tangent.meets(before), tangent.meets(after)
    step = before.at(midpoint_c) - after.at(midpoint_c)
    if not x[0] - peak.width * row_k <= onset_c < inflection_c:
        return None
    span_c = curve.outline.temperature_c[[sides[0][-1], sides[1][-1]]]
    return GlassTransition(
        onset_c,
        midpoint_c,
        inflection_c,
        end_c,
        step,
        step / rate_k_s if curve.per_mass else None,
        before,
        after,
        (float(span_c[0]), float(span_c[1])),
    )


def _plateau(
    y: Floats, outward: np.ndarray, peak: Peak, row_k: float, scatter: float
) -> np.ndarray | None:
    """The rows of the straight stretch beside a step, nearest first; shorter if room is tight."""
    height = peak.prominence * peak.width
    trend = np.median(np.gradient(y))
    level = (y - trend * np.arange(len(y)))[outward]
    usual = max(peak.width / 2, 3 / row_k)
    for reach, sag in ((usual, 0.004), (usual, 0.015), (usual / 2, 0.01)):
        rows = max(1, int(reach))
        stretch = straight_stretch(level, rows, sag * height + 3.5 * scatter, peak.prominence / 4)
        if stretch and stretch.start <= 2 * peak.width + 15 / row_k:
            return outward[stretch.start + rows // 2 : stretch.stop]
    return None
