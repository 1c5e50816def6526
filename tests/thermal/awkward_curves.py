"""Simulated runs of the kinds that mislead an analyser, each drawn anew from a seed.

Each function takes a random generator, and returns the run with its right answer.
"""

import numpy as np
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import gamma, norm, skewnorm

from campaign_thermal.run import Run
from campaign_thermal.segments import find_segments


def lagged(values, rows):
    """What a sensor with a time constant of this many rows shows, starting at rest."""
    keep = np.exp(-1 / rows)
    return values[0] + lfilter([1 - keep], [1, -keep], values - values[0])


def dsc_run(time_s, celsius, w_g, exotherm="up"):
    """The run of these signals, with exotherms up."""
    signals = {"time_s": time_s, "temperature_c": celsius, "heat_flow_w_g": w_g}
    return Run("simulated", **signals, exotherm=exotherm, segments=find_segments(time_s, celsius))


def heat_up_to_a_hold(rng):
    """A lagging sample is brought to a hold, and only then cures. Returns the heat in J/g."""
    time_s = np.arange(0, 4200.0)
    rate, hold_c, lag_s = rng.choice([10, 20, 50, 100, 200]), *rng.uniform([90, 4], [180, 30])
    ramp_s = (hold_c - 35) * 60 / rate
    celsius = lagged(np.interp(time_s, [4, 4 + ramp_s], [35, hold_c]), lag_s)
    heat, late_s = rng.uniform(20, 300), ramp_s + rng.uniform(4, 8) * lag_s
    w_g = heat * gamma.pdf(time_s, 3, late_s, rng.uniform(100, 250))
    w_g -= lagged(rng.uniform(1.2, 2.5) * np.gradient(celsius), rng.uniform(0.5, 6))
    w_g += rng.normal(rng.uniform(-0.03, 0.03), 2e-4, len(time_s))
    return dsc_run(time_s, celsius, w_g, rng.choice(["up", None])), heat


def self_heating(rng):
    """A sharp cure that runs ahead of the furnace, then a low wide one. Returns the heat in J/g."""
    rate = rng.choice([10, 20]) / 60
    furnace = np.arange(40, 300, 0.15)
    sharp, wide = rng.uniform(150, 330), rng.choice([0, 1, 1]) * rng.uniform(25, 70)
    at_c, sd = rng.uniform(115, 145), rng.uniform(17, 27)
    j_gk = sharp * skewnorm.pdf(furnace, rng.uniform(0, 2), at_c, rng.uniform(1.8, 4))
    j_gk += wide * norm.pdf(furnace, at_c + rng.uniform(1.2, 1.8) * sd, sd)
    celsius = furnace + rng.uniform(4, 14) * j_gk / j_gk.max()
    j_gk += rng.normal(-1.6 - rng.uniform(0, 0.002) * furnace, 0.002)
    return dsc_run((furnace - 40) / rate, celsius, j_gk * rate), sharp + wide


def faint_step_before_a_sharp_cure(rng):
    """At 20 K/min, a shift of the baseline that is no Tg. Returns the heat in J/g."""
    celsius = np.arange(30, 260, 0.15)
    heat, at_c = rng.uniform(80, 260), rng.uniform(120, 145)
    j_gk = 0.8 * heat * skewnorm.pdf(celsius, 2, at_c, rng.uniform(3, 8))
    j_gk += 0.2 * heat * norm.pdf(celsius, at_c + 22, 12)
    j_gk -= rng.uniform(0.06, 0.12) * norm.cdf(
        celsius, at_c - rng.uniform(28, 48), rng.uniform(1.5, 4)
    )
    j_gk += rng.normal(-1.2 - 0.002 * celsius, 0.002)
    return dsc_run(3 * (celsius - 30), celsius, j_gk / 3), heat


def crystallising_coating(rng):
    """It melts on its first heating; quenched, it softens, crystallises and melts. Returns Tg."""
    tg_c, size = rng.uniform(-21, -13), rng.uniform(0.6, 1.3)
    time_s = np.arange(0, 4400.0)
    corners_s = [0, 1080, 2760, 4400]
    celsius = np.interp(time_s, corners_s, [20, 200, -80, 193.3])
    glass = -rng.uniform(0.3, 0.55) * expit(1.7 * (celsius - tg_c) / rng.uniform(3, 6))
    first = -rng.uniform(12, 28) * skewnorm.pdf(
        celsius, rng.uniform(-2, 3), *rng.uniform([40, 4], [50, 9])
    )
    first -= rng.uniform(3, 12) * norm.pdf(celsius, *rng.uniform([56, 5], [66, 9]))
    crystals = rng.uniform(4, 16)
    second = crystals * skewnorm.pdf(celsius, 1.5, tg_c + rng.uniform(20, 28), rng.uniform(8, 14))
    second -= (crystals + rng.uniform(2, 12)) * skewnorm.pdf(celsius, -2, 56, rng.uniform(7, 12))
    second -= rng.uniform(0, 6) * norm.pdf(celsius, 65, 7)
    events = np.choose(np.digitize(time_s, corners_s[1:3]), [first, 0 * first, second])
    j_gk = size * (glass + events) - 1.3 - rng.uniform(0.002, 0.005) * celsius
    w_g = lagged(np.r_[0, j_gk[1:] * np.diff(celsius)], rng.uniform(2, 8))
    return dsc_run(time_s, celsius, rng.normal(w_g, 3e-4)), tg_c


def flowing(rng):
    """A DMA sweep of a resin that flows: Tg is a shoulder below a higher tan δ. Returns Tg."""
    tg_c, sd = rng.uniform(40, 120), rng.uniform(4, 7)
    celsius = np.arange(tg_c - rng.uniform(18, 60), tg_c + 70, rng.choice([0.2, 0.5, 1]))
    height, gap_k = rng.uniform(0.9, 1.5), rng.uniform(2.6, 3.4) * sd
    tan_delta = 0.03 + height * np.exp(-0.5 * ((celsius - tg_c) / sd) ** 2)
    tan_delta += rng.uniform(0.8, 1.2) * expit((celsius - tg_c - 1.5 * sd) / (0.6 * sd))
    tan_delta += (
        height * rng.uniform(0.9, 1.3) * np.exp(-0.5 * ((celsius - tg_c - gap_k) / (1.2 * sd)) ** 2)
    )
    above = np.logaddexp(0, (celsius - tg_c) / sd + 2.5)
    storage = 10 ** (9 - rng.uniform(5.3, 6.3) * above / (above + 3.5))
    noise = 1 + rng.normal(0, rng.choice([0, 0.005, 0.015]), (2, len(celsius)))
    storage, tan_delta = storage * noise[0], tan_delta * noise[1]
    moduli = {"storage_pa": storage, "loss_pa": storage * tan_delta, "tan_delta": tan_delta}
    return Run("simulated", temperature_c=celsius, **moduli), tg_c


def two_melts(rng):
    """A blend with a small melt well before its main one, and no Tg."""
    celsius = np.arange(-60, 200, 0.2)
    first_c = rng.uniform(-10, 60)
    j_gk = -rng.uniform(2, 10) * skewnorm.pdf(celsius, -2, first_c, rng.uniform(4, 10))
    j_gk -= rng.uniform(15, 80) * skewnorm.pdf(celsius, -3, first_c + rng.uniform(40, 80), 10)
    j_gk += rng.normal(-1.3 - rng.uniform(0.002, 0.005) * celsius, 0.002)
    return dsc_run(6 * (celsius + 60), celsius, j_gk / 6), None
