"""Deconvolution: search for explanations of a ramp as a sum of terms, and weigh them.

An explanation costs its χ² plus a penalty for each term, as in the BIC, so a difference
in cost is about twice the logarithm of the odds. Terms are added greedily, as in matching pursuit;
then each is forbidden in turn, to see what else could stand in its place.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve, Span
from campaign_thermal.dsc.priors import Kind
from campaign_thermal.dsc.terms import PEAKS, Term, overlap, total
from campaign_thermal.dsc.trace import Thermogram
from campaign_thermal.shapes import peaks_of, smooth

MOST_TERMS = 15
TRIED_KINDS = 3  # fitted in full before one term is added


@dataclass(frozen=True)
class Explanation:
    """Terms that, with a smooth baseline, make up a trace. The lower its `cost`, the likelier."""

    terms: Sequence[Term]
    cost: float


class Deconvolution:
    """The search over one ramp, which runs when this is made. `found` holds all that it tried.

    A step inside `window`, in kelvin travelled, costs nothing, since the user has said that it is
    there.
    """

    def __init__(self, curve: Curve, window: Span | None) -> None:
        trace = Thermogram(curve)
        self.trace, self.window = trace, window
        self._ageing_j_g = (
            priors.ENTHALPY_RELAXATION_J_G / 2
            if curve.is_reheated
            else priors.ENTHALPY_RELAXATION_J_G
        )
        self.found: list[Explanation] = []
        self._forbidden_before: list[Term] = []
        self._grow([])
        self._forbid_each()
        # Greed can miss a step that a peak follows, so start again from each of the first falls.
        falling = -np.gradient(smooth(trace.y, 1.5 / trace.cell_k), trace.x)
        falls = (fall for fall in peaks_of(falling, 0.008) if falling[fall.top] < 0.2)
        for fall in sorted(falls, key=lambda fall: fall.top)[:3]:
            at, width = trace.x[fall.top], np.clip(fall.width * trace.cell_k / 2.4, 1.5, 8)
            step = Term("step", np.array([-0.3, at, np.log(width), *priors.SHAPE["step"][3:, 2]]))
            after = Term("exotherm", np.array([0.3, at + 25, *priors.SHAPE["exotherm"][2:, 2]]))
            terms = self.best.terms
            far = [t for t in terms if _is_plain(t, terms) or abs(t.centre - at) > 40]
            if not any(overlap(step, term, 0.5) for term in terms):
                self._grow([*far, step])
                self._grow([*far, step, after])
        self._forbid_each()

    @property
    def best(self) -> Explanation:
        """The explanation with the lowest cost."""
        return min(self.found, key=lambda each: each.cost)

    def weight(self, kind: Kind, centre: float, reach: float) -> float:
        """The weight of evidence for a term of this kind within `reach` kelvin of `centre`.

        It is how much more the best explanation without such a term costs than the best with one.
        """
        costs = {True: np.inf, False: np.inf}
        for each in self.found:
            has_it = any(t.kind == kind and abs(t.centre - centre) <= reach for t in each.terms)
            costs[has_it] = min(costs[has_it], each.cost)
        return costs[False] - costs[True]

    def _forbid_each(self) -> None:
        """Forbid each term of the best explanation in turn, unless that was done before."""
        for _ in range(2 * MOST_TERMS):
            before, done = self.best, self._forbidden_before
            waiting = (t for t in before.terms if not any(overlap(t, q, 0.25) for q in done))
            term = next((t for t in waiting if not _is_plain(t, before.terms)), None)
            if term is None:
                return
            done.append(term)
            self._grow([other for other in before.terms if not overlap(other, term, 0.5)], term)
            if self.best is not before:
                self._grow(self.best.terms)

    def _grow(self, terms: Sequence[Term], banned: Term | None = None) -> None:
        """Add the most helpful term again and again, until none pays its penalty."""
        best = self._fitted(terms)
        while len(best.terms) < MOST_TERMS:
            trials = [self._fitted([*best.terms, new]) for new in self._promising(best, banned)]
            if banned:
                trials = [e for e in trials if not any(overlap(t, banned, 0.5) for t in e.terms)]
            better = min(trials, key=lambda trial: trial.cost, default=best)
            if better.cost > best.cost - 1:
                return
            best = better

    def _fitted(self, terms: Sequence[Term]) -> Explanation:
        """Fit these terms, and add the explanation to `found`."""
        fitted, misfit = self.trace.fit(terms)
        self.found.append(
            Explanation(fitted, misfit + sum(self._penalty(t, fitted) for t in fitted))
        )
        return self.found[-1]

    def _penalty(self, term: Term, terms: Sequence[Term]) -> float:
        """The cost of having a term beside the others: the more usual in chemistry, the lower."""
        peaks = [other for other in terms if other.kind in PEAKS and other is not term]
        earlier = [peak for peak in peaks if peak.centre < term.centre]
        # On a much higher peak, a step or an opposite peak only mends that one's shape.
        under = (total([p], term.values[1:2])[0] for p in peaks if p.kind != term.kind)
        mends = any(abs(height) > 0.7 * abs(term.height) for height in under)
        # A shallow dip well before a melt is likelier a plain Tg that crystallisation follows.
        precedes_melt = term.height > -priors.MOST_DIP_J_GK and any(
            p.height < term.height and p.centre > term.centre + priors.COLD_CRYSTALLISATION_K
            for p in peaks
        )
        if term.kind == "step":
            if self.window and self.window[0] <= term.centre <= self.window[1]:
                return 0
            if (
                total(earlier, self.trace.x).clip(0).sum() * self.trace.cell_k
                > priors.MAIN_CURE_J_G
            ):
                return 10 * priors.UNLIKELY_PENALTY  # the glass that was put in is gone
            highest = np.inf if self.trace.is_cooling else priors.GLASS_EXOTHERM_J_GK
            deepest = min(term.height / 2, -priors.GLASS_ENDOTHERM_J_GK)
            late = (
                p.height > highest or (p.height < deepest and p.width < priors.DRYING_WIDTH_K)
                for p in earlier
            )
            ageing = (term.absorbed_j_g / self._ageing_j_g) ** 2
            if precedes_melt:  # so an overshoot must not stand in for that dip
                ageing += priors.UNLIKELY_PENALTY * min(1, term.values[3] ** 2)
            return (
                priors.PENALTY["step"]
                + ageing
                + (priors.UNLIKELY_PENALTY if mends or any(late) else 0)
            )
        if term.kind not in PEAKS:
            return priors.PENALTY[term.kind]
        if mends or term.centre < term.width / 2:
            return priors.PENALTY[term.kind] + priors.UNLIKELY_PENALTY
        steps = (other.centre for other in terms if other.kind == "step")
        follows_step = any(self.trace.steady_from < centre < term.centre for centre in steps)
        melts_later = any(p.centre > term.centre and 0 < term.height < -p.height for p in peaks)
        if precedes_melt and term.kind == "endotherm" and not follows_step:
            return priors.PENALTY[term.kind] + priors.UNLIKELY_PENALTY
        if any(overlap(term, peak, 2) for peak in earlier) or (follows_step and melts_later):
            return priors.EXPECTED_PENALTY
        lowest, highest = priors.SHALLOW_J_GK
        return priors.PENALTY[term.kind] + (
            priors.SHALLOW_PENALTY if lowest < term.height < highest else 0
        )

    def _promising(self, present: Explanation, banned: Term | None) -> list[Term]:
        """The best new term of each kind, judged as if the present ones could shift to suit it."""
        residual, slopes = self.trace.linearised(present.terms)
        taken = np.linalg.qr(slopes.T)[0]
        residual = residual - taken @ (taken.T @ residual)
        found = []
        for kind, (values, curves) in self.trace.library.items():
            size = np.einsum("ij,ij->i", curves, curves) + priors.SHAPE[kind][0, 3] ** -2
            size -= 0.97 * ((curves @ taken) ** 2).sum(axis=1) - 1e-9
            height = np.clip(curves @ residual / size, *priors.SHAPE[kind][0, :2])
            gain = height**2 * size
            if banned and kind == banned.kind:
                gain[np.abs(values[:, 1] - banned.centre) < 1.5 * banned.width] = 0
            row = int(gain.argmax())
            term = Term(kind, np.r_[height[row], values[row, 1:]])
            if gain[row] > priors.PENALTY[kind] / 2:
                found.append((gain[row] - self._penalty(term, present.terms), term))
        return [term for _, term in sorted(found, key=lambda pair: -pair[0])[:TRIED_KINDS]]


def _is_plain(term: Term, terms: Sequence[Term]) -> bool:
    """Whether a term is too high to doubt, and not merely cancelled by an opposite peak."""
    opposite = (t for t in terms if t.kind in PEAKS and t.height * term.height < 0)
    return bool(
        abs(term.height) - abs(total(opposite, term.values[1:2])[0]) > priors.PLAIN_PEAK_J_GK
    )


_remembered = lru_cache(maxsize=32)(Deconvolution)


def deconvolve(curve: Curve, window: Span | None = None) -> Deconvolution:
    """The explanations of a ramp. The search is slow, so the latest few are remembered.

    `window` is where the user says Tg is, in kelvin travelled.
    """
    return _remembered(curve, window)
