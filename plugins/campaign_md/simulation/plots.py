"""Pictures of a run."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.constants import zero_Celsius

from campaign.plugin.output import MARKERS, Plot
from campaign_md.simulation.curing import Cured
from campaign_md.simulation.kinetics import KineticModel, relative_rate
from campaign_md.simulation.summary import Level

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def cure_plot(cures: Sequence[Cured], model: KineticModel | None, model_c: float) -> Plot:
    """Conversion against time, and the normalised rate against conversion."""

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2)
        for cured in cures:
            label = f"MD, replica {cured.replica}"
            left.plot(cured.time_ps, cured.cure, ".-")
            right.plot(*relative_rate(cured.time_ps, cured.cure), "o-", label=label)
        if model:
            cure = np.linspace(0, 1, 201)
            label = f"DSC model at {model_c:g} °C"
            right.plot(cure, model.relative_rate(cure, model_c), "k--", label=label)
        left.set(xlabel="Simulated time (ps)", ylabel="Degree of cure", ylim=(0, 1.02))
        right.set(xlabel="Degree of cure", ylabel="Rate / highest rate", xlim=(0, 1))
        right.set_ylim(0, 1.05)
        right.legend()

    caption = (
        "Bonds form by distance alone, with no barrier or catalysis. "
        "The time is not a cure time; only the shape of the rate can be compared with DSC."
    )
    return Plot("cure", caption, draw, (6.8, 3.2))


def tg_plot(levels: Sequence[Level]) -> Plot:
    """Tg against cure, for the levels that have one."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for leg, marker in zip(("cooling", "heating"), MARKERS, strict=False):
            found = [
                (level.alpha, level.transition.tg_k, level.transition.low, level.transition.high)
                for level in levels
                if level.leg == leg and not level.transition.declined
            ]
            if found:
                alpha, tg_k, low_k, high_k = np.array(found).T
                bars_k = [tg_k - low_k, high_k - tg_k]
                axes.errorbar(alpha, tg_k - zero_Celsius, bars_k, fmt=marker, capsize=3, label=leg)
        axes.set(xlabel="Degree of cure", ylabel="Simulated Tg (°C)", xlim=(-0.03, 1.03))
        axes.legend()

    return Plot("tg-against-cure", "Simulated Tg with its 95 % interval.", draw)
