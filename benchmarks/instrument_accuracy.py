"""How close the DMA and DSC analysers come to the truth of simulated curves.

    python benchmarks/instrument_accuracy.py [--seeds 50] [--list]

Each seed draws other temperatures, widths, rates, drifts and sampling. All settings are defaults,
and no DSC curve states which way its exotherm points. `--list` names the seeds that miss.
"""

import argparse

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.special import erf
from scipy.stats import gamma, norm, skewnorm

from campaign.plugin import CampaignError
from campaign_thermal.dma.analysis import analyse as analyse_dma
from campaign_thermal.dsc.analysis import analyse as analyse_dsc
from campaign_thermal.run import Run
from campaign_thermal.segments import find_segments


def step(temperature, centre, sd):
    """A smooth step from 0 to 1, whose slope is a Gaussian with this centre and `sd`."""
    return (1 + erf((temperature - centre) / sd / np.sqrt(2))) / 2


def dsc_run(rng, released, noise_j_gk, drift_j_gk=0.3, end_c=280):
    """A ramp from `released(T)` in J/(g K), over a sloping, bowed baseline and a start-up hook."""
    rate = rng.choice([3, 5, 10, 20]) / 60
    temperature = np.linspace(-60, end_c, rng.choice([700, 3000, 10000]))
    time = (temperature + 60) / rate
    along = (temperature - 110) / 340
    baseline = -1.2 + drift_j_gk * (rng.uniform(-1, 1) * along + rng.uniform(-0.3, 0.3) * along**2)
    signal = released(temperature) + baseline * (1 - np.exp(-time / 8))
    signal += rng.normal(0, noise_j_gk, len(time))
    return Run(
        "simulated",
        time_s=time,
        temperature_c=temperature,
        heat_flow_w_g=rng.choice([-1, 1]) * signal * rate,
        segments=find_segments(time, temperature),
    )


def glass(rng, ageing_j_g=0.0):
    """The error in K of the Tg of a step with an ageing dip of this heat; None if it has none."""
    tg, sd, delta_cp = rng.uniform(20, 200), rng.uniform(2, 8), rng.uniform(0.15, 0.5)

    def released(t):
        dip = ageing_j_g * norm.pdf(t, tg + 2 * sd, sd * 0.7)
        return -delta_cp * step(t, tg, sd) - dip

    fine = np.linspace(tg - 30, tg + 30, 6001)
    midpoint = fine[np.argmax(-released(fine) >= delta_cp / 2)]
    leg = analyse_dsc(dsc_run(rng, released, delta_cp * 0.02)).glass_leg
    return leg.glass.midpoint_c - midpoint if leg else None


def cure(rng, noise_share, melts=False):
    """The error in % of the heat of a cure on a ramp. The noise is a share of the peak's height."""
    heat = rng.uniform(150, 500)
    shape = skewnorm(rng.uniform(-2, 3), rng.uniform(90, 140), rng.uniform(12, 28))
    height = heat * shape.pdf(np.arange(280)).max()
    shift = rng.uniform(0, 0.4)
    melting_j_g, melting_c = rng.uniform(10, 60), shape.ppf(0.001) - rng.uniform(10, 40)
    if not melts:
        melting_j_g = 0

    def released(t):
        curing = heat * shape.pdf(t) + shift * cumulative_trapezoid(shape.pdf(t), t, initial=0)
        return curing - melting_j_g * norm.pdf(t, melting_c, 3)

    run = dsc_run(rng, released, noise_share * height, drift_j_gk=0.1 * height)
    return 100 * (analyse_dsc(run).enthalpy_j_g() / heat - 1)


def partly_cured(rng, wanted, vitrified=False):
    """The error of the "tg" in K, or of the residual "heat" in %, of a partly cured sample.

    A `vitrified` one resumes its cure right above Tg.
    """
    tg, heat, sd = rng.uniform(0, 80), rng.uniform(10, 100), rng.uniform(10, 18)
    peak = tg + 3 * sd + rng.uniform(10, 50)
    shape = gamma(3, tg + 4, 0.8 * sd) if vitrified else norm(peak, sd)

    def released(t):
        return heat * shape.pdf(t) - 0.35 * step(t, tg, 4)

    analysis = analyse_dsc(dsc_run(rng, released, 0.005))
    if wanted == "heat":
        return 100 * (analysis.enthalpy_j_g() / heat - 1)
    return analysis.glass_leg.glass.midpoint_c - tg if analysis.glass_leg else None


def featureless(rng):
    """0 if nothing is found on a bowed baseline, which is right; otherwise None."""
    analysis = analyse_dsc(dsc_run(rng, np.zeros_like, rng.choice([0, 0.002, 0.02]), 1.0))
    return None if analysis.glass_leg or analysis.cure_leg else 0.0


def isotherm(rng):
    """The error in % of the heat of a cure in a hold."""
    time = np.linspace(0, rng.uniform(3600, 14400), 4000)
    heat, scale = rng.uniform(150, 500), time[-1] / rng.uniform(14, 30)
    shape = (time / scale) ** rng.uniform(0.5, 2) * np.exp(-time / scale)
    signal = heat * shape / cumulative_trapezoid(shape, time)[-1]
    signal += rng.normal(-0.02, 0.005 * signal.max(), len(time))
    temperature = rng.normal(120, 0.02, len(time))
    run = Run(
        "simulated",
        time_s=time,
        temperature_c=temperature,
        heat_flow_w_g=rng.choice([-1, 1]) * signal,
        segments=find_segments(time, temperature),
    )
    return 100 * (analyse_dsc(run).enthalpy_j_g() / heat - 1)


def dma(rng, has_tg=True):
    """The error in K of a DMA's Tg. For a scan that stops before it: 0 if refused, else None."""
    tg, sd = rng.uniform(60, 190), rng.uniform(5, 14)
    end_c = 250 if has_tg else tg - rng.uniform(0, 40)
    temperature = np.arange(-100, end_c, rng.choice([0.1, 0.5, 2, 3]))
    noise = 1 + rng.normal(0, 0.02, (2, len(temperature)))
    tan_delta = 0.015 + rng.uniform(0.15, 1.2) * np.exp(-0.5 * ((temperature - tg) / sd) ** 2)
    tan_delta += 0.05 * np.exp(-0.5 * ((temperature + 50) / 25) ** 2)  # a relaxation below Tg
    tan_delta[rng.integers(len(temperature), size=2)] += 3
    storage = 10 ** (9.5 - 0.001 * temperature - 2 * step(temperature, tg - 3, sd)) * noise[0]
    run = Run(
        "simulated",
        temperature_c=temperature,
        storage_pa=storage,
        loss_pa=storage * tan_delta * noise[1],
        tan_delta=tan_delta * noise[1],
    )
    analysis = analyse_dma(run)
    if has_tg:
        return analysis.transition().tan_delta_c - tg
    return 0.0 if hasattr(analysis.chosen.transition, "reason") else None


CASES = {  # name: (error of one seed, tolerance, unit)
    "DMA tan δ peak, 2 % noise, two spikes": (dma, 1, "K"),
    "DMA stopped before the peak: no Tg": (lambda rng: dma(rng, False), 0, ""),
    "DSC Tg, noise 2 % of the step": (glass, 1, "K"),
    "DSC Tg with a 2 J/g ageing dip": (lambda rng: glass(rng, 2), 1, "K"),
    "DSC Tg below a residual exotherm": (lambda rng: partly_cured(rng, "tg"), 1, "K"),
    "Residual heat of 10 to 100 J/g": (lambda rng: partly_cured(rng, "heat"), 3, "%"),
    "Tg where cure resumes at once": (lambda rng: partly_cured(rng, "tg", True), 1, "K"),
    "Residual heat where cure resumes at once": (
        lambda rng: partly_cured(rng, "heat", True),
        3,
        "%",
    ),
    "Cure after a hardener melts": (lambda rng: cure(rng, 0.001, melts=True), 3, "%"),
    "Cure on a ramp, noise 0.1 %, drift 10 %": (lambda rng: cure(rng, 0.001), 3, "%"),
    "Cure on a ramp, noise 1 %, drift 10 %": (lambda rng: cure(rng, 0.01), 3, "%"),
    "Cure in a hold, noise 0.5 %": (isotherm, 3, "%"),
    "Bowed baseline alone: nothing found": (featureless, 0, ""),
}


def main():
    """Print the table of all cases."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=50)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--list", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print("| Simulated case | Right | Refused or none | Median error | Largest error |")
    print("|---|---|---|---|---|")
    for name, (error_of, tolerance, unit) in CASES.items():
        errors = np.full(len(seeds), np.nan)
        for position, seed in enumerate(seeds):
            try:
                error = error_of(np.random.default_rng(seed))
            except CampaignError:
                error = None
            errors[position] = np.nan if error is None else error
        right = np.abs(errors) <= tolerance
        sizes = [f"{f(np.abs(errors)):.2f} {unit}" for f in (np.nanmedian, np.nanmax)]
        cells = [f"{right.sum()} of {len(seeds)}", np.isnan(errors).sum(), *sizes]
        if unit:
            cells[0] += f" within {tolerance} {unit}"
        else:
            cells[1:] = "-", "-", "-"
        print("|", " | ".join(map(str, [name, *cells])), "|")
        if arguments.list:
            print({seeds[i]: round(float(errors[i]), 1) for i in np.flatnonzero(~right)})


if __name__ == "__main__":
    main()
