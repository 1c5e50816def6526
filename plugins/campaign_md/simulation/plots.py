"""Pictures of a run."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from campaign.plugin.output import MARKERS, Plot
from campaign.plugin.tables import ZERO_C_K
from campaign_md.simulation.curing import Cured
from campaign_md.simulation.kinetics import DscModel, relative_rate
from campaign_md.simulation.protocol import Leg
from campaign_md.simulation.summary import Level

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def cure_plot(cures: Sequence[Cured], model: DscModel | None, model_c: float) -> Plot:
    """Each replica's cure against time, and its normalised rate against cure.

    The rate of a DSC `model`, if there is one, is drawn beside them at `model_c` °C.
    """
    model_label = f"DSC model at {model_c:g} °C"

    def draw(figure: "Figure") -> None:
        left, right = figure.subplots(1, 2)
        for cured in cures:
            label = f"MD, replica {cured.replica}"
            left.plot(cured.time_ps, cured.cure, ".-")
            right.plot(*relative_rate(cured.time_ps, cured.cure), "o-", label=label)
        if model:
            cure = np.linspace(0, 1, 201)
            right.plot(cure, model.relative_rate(cure, model_c), "k--", label=model_label)
        left.set(xlabel="Simulated time (ps)", ylabel="Degree of cure", ylim=(0, 1.02))
        right.set(xlabel="Degree of cure", ylabel="Rate / highest rate", xlim=(0, 1))
        right.set_ylim(0, 1.05)
        right.legend()

    caption = (
        "Bonds form by distance alone, with no barrier or catalysis. "
        "The time is not a cure time; only the shape of the rate can be compared with DSC."
    )
    if model:
        caption += f" The dashed line is the {model_label}."
    return Plot("cure", caption, draw, (6.8, 3.2))


def volume_plot(levels: Sequence[Level], leg: Leg) -> Plot:
    """Specific volume against temperature along one leg, with one colour for each cure level."""

    def draw(figure: "Figure") -> None:
        from matplotlib import colormaps

        axes = figure.subplots()
        shown = [level for level in levels if level.leg == leg]
        for level in shown:
            colour = colormaps["viridis"](0.9 * level.alpha)  # its last tenth is too pale
            for scan in level.scans:
                (line,) = axes.plot(scan.temperature_k, 1 / scan.density_g_cm3, color=colour)
            line.set_label(f"{level.alpha:.2f}")
        axes.set(xlabel="Temperature (K)", ylabel="Specific volume (cm³/g)")
        axes.legend(title="Degree of cure", loc="upper left", ncols=math.ceil(len(shown) / 8))

    return Plot("volume-by-cure", f"Specific volume on {leg}, at each degree of cure.", draw)


def tg_plot(levels: Sequence[Level]) -> Plot:
    """Tg against cure with its 95 % interval, for the levels and legs that have one."""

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
                axes.errorbar(alpha, tg_k - ZERO_C_K, bars_k, fmt=marker, capsize=3, label=leg)
        axes.set(xlabel="Degree of cure", ylabel="Simulated Tg (°C)", xlim=(-0.03, 1.03))
        axes.legend()

    return Plot("tg-against-cure", "Simulated Tg with its 95 % interval.", draw)
