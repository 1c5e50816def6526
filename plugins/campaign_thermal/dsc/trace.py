"""A ramp as heat capacity, and generalised least squares against it.

What the terms leave over is taken to be a line, a smooth bow (an integrated random walk, as under
a smoothing spline), wander (a random walk) and white noise. Where the curve is steep there is a
local error too, since no real peak or step has exactly the shape of a term.
"""

from collections.abc import Sequence

import numpy as np

from campaign_thermal.dsc import priors
from campaign_thermal.dsc.curve import Curve
from campaign_thermal.dsc.priors import Kind
from campaign_thermal.dsc.terms import PEAKS, Term, shapes, total
from campaign_thermal.run import Floats
from campaign_thermal.shapes import evenly, noise_of, smooth

POINTS = 240


class Thermogram:
    """A ramp as `y` in J/(g K), exotherm up, at `x` kelvin from the start of its settled part.

    Both have at most `POINTS` points, `cell_k` apart. `noise` and `wander` are estimated from the
    curve. Between `steady_from` and `steady_to` the furnace follows its programme. `library` holds,
    for each kind of term, the candidates that the search starts from.
    """

    def __init__(self, curve: Curve) -> None:
        self.x, self.y = evenly(curve.travel_k, curve.outline.heat_flow / curve.per_j_gk, POINTS)
        self.cell_k = cell_k = float(self.x[1] - self.x[0])
        self.is_cooling = curve.segment.kind == "cooling"
        # A furnace rings for a minute after it starts, and a cooler falls behind at its cold end.
        self.steady_from = curve.rate_k_s * max(0, 60 - curve.outline.time_s[0] + curve.time_s[0])
        self.steady_to = self.x[-1] - (60 * curve.rate_k_s if self.is_cooling else 0)
        self.noise = max(priors.LEAST_NOISE_J_GK, noise_of(self.y))
        # An instrument drifts in milliwatts, which a slow ramp makes more of.
        self.drift = drift = max(1.0, priors.USUAL_RATE_K_MIN / abs(curve.segment.rate_k_min or 1))
        slope = np.gradient(smooth(self.y, 0.7 / cell_k)) / cell_k
        steep = np.sqrt(np.abs(smooth((slope - np.median(slope)) ** 2, 2.5 / cell_k)))
        self.wander = self._wander()
        walk = np.cumsum(self.wander**2 + (priors.FLANK_WANDER_K * steep) ** 2) * cell_k
        apart = np.abs(self.x - self.x[:, None])
        nearness = np.exp(-apart / priors.SHAPE_ERROR_REACH_K)
        covariance = np.minimum.outer(walk, walk) + self.noise**2 * np.eye(len(walk))
        covariance += priors.SHAPE_ERROR_K**2 * np.outer(steep, steep) * nearness
        self._wiggle = (drift * priors.WIGGLE_J_GK) ** 2 * np.exp(
            -0.5 * (apart / priors.WIGGLE_K) ** 2
        )
        covariance += self._wiggle
        # In second differences the line is gone, and the bow is white noise.
        second = np.diff(np.eye(len(walk)), 2, axis=0)
        self._bow = (drift * priors.BOW_J_GK2) ** 2 * cell_k**3
        covariance = second @ covariance @ second.T + self._bow * np.eye(len(second))
        self._root = np.linalg.inv(np.linalg.cholesky(covariance))
        self._whiten = (self._root @ second).T
        self._target = self.y @ self._whiten
        self.library = {kind: self._unit_terms(kind) for kind in priors.SHAPE}

    def _wander(self) -> float:
        """The baseline's random walk in J/(g K) over 1 K, judged from the quieter part of the
        curve.
        """
        lag, change = int(np.clip(4 / self.cell_k, 1, len(self.y) // 6)), self.y
        for _ in range(3):
            change = change[lag:] - change[:-lag]
        variance = (np.quantile(np.abs(change), 0.3) / 0.385) ** 2 - 20 * self.noise**2
        return float(
            np.sqrt(priors.LEAST_WANDER_J_GK**2 + max(0, variance) / (6 * lag * self.cell_k))
        )

    def _unit_terms(self, kind: Kind) -> tuple[Floats, Floats]:
        """The values of terms of height 1 at all places and widths, and their whitened curves."""
        narrowest, widest = priors.SHAPE[kind][2, :2]
        places = self.x[:1] if kind == "start-up" else self.x
        rows = [
            (1, centre, log_width, *priors.SHAPE[kind][3:, 2])
            for log_width in np.arange(widest - 0.3, narrowest, -0.7)
            for centre in places[:: max(1, int(0.7 * np.exp(log_width) / self.cell_k))]
        ]
        return np.array(rows), shapes(kind, np.array(rows), self.x) @ self._whiten

    def baseline(self, terms: Sequence[Term]) -> Floats:
        """The smooth baseline at `x`: line, bow and bends, up to a constant."""
        rest = self.y - total(terms, self.x)
        curvature = self._bow * self._root.T @ (rest @ self._whiten)
        bow = np.r_[0, 0, np.cumsum(np.cumsum(curvature))]
        bow += self._wiggle @ (self._whiten @ (rest @ self._whiten))
        line = np.median(np.diff(smooth(rest - bow, 3))) * np.arange(len(bow))
        return line + bow + total((term for term in terms if term.kind == "bend"), self.x)

    def linearised(self, terms: Sequence[Term]) -> tuple[Floats, Floats]:
        """The whitened residuals of these terms, and the fit's derivative by each of their values.

        The shapes are (points - 2,) and (values, points - 2), as whitening takes second
        differences.
        """
        fitted, slopes = np.zeros(len(self.x)), [np.empty((0, len(self.x)))]
        for term in terms:
            nudged = term.values + 1e-5 * np.eye(len(term.values) + 1, len(term.values), -1)
            curves = shapes(term.kind, nudged, self.x)
            fitted += curves[0]
            slopes.append((curves[1:] - curves[0]) / 1e-5)
        return self._target - fitted @ self._whiten, np.concatenate(slopes) @ self._whiten

    def fit(self, terms: Sequence[Term]) -> tuple[list[Term], float]:
        """The terms at their most probable values (Levenberg-Marquardt), and the χ² with priors."""
        if not terms:
            return [], float(self._target @ self._target)
        low, high, usual, spread = np.concatenate([priors.SHAPE[term.kind] for term in terms]).T
        starts, pull = np.cumsum([0, *(len(term.values) for term in terms)]), spread**-2
        low[starts[:-1] + 1] = 0  # and a scan may stop before the top of a peak:
        high[starts[:-1] + 1] = [self.x[-1] + (30 if t.kind in PEAKS else 0) for t in terms]

        def tried(values: Floats) -> tuple[float, Floats, list[Term], Floats, Floats]:
            values = np.clip(values, low, high)
            moved = [Term(t.kind, values[starts[i] : starts[i + 1]]) for i, t in enumerate(terms)]
            residual, slopes = self.linearised(moved)
            misfit = residual @ residual + pull @ (values - usual) ** 2
            return float(misfit), values, moved, residual, slopes

        best, damping = tried(np.concatenate([term.values for term in terms])), 0.01
        for _ in range(25):
            misfit, values, _, residual, slopes = best
            downhill = slopes @ residual - pull * (values - usual)
            free = np.where(downhill > 0, values < high, values > low)
            normal = (slopes @ slopes.T + np.diag(pull)) * np.outer(free, free)
            normal += np.diag(damping * np.diag(normal) + 1e-3)
            trial = tried(values + np.linalg.solve(normal, downhill * free))
            best, damping = (trial, damping / 4) if trial[0] < misfit else (best, damping * 8)
            if abs(misfit - trial[0]) < 0.2 + 2e-3 * misfit:
                break
        return best[2], best[0]
