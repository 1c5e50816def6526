"""Simulated transitions laid over the baselines, noise and glitches of real DSC runs.

The backgrounds are stretches of public exports in which the sample does nothing (model-labelled),
read when needed. The added shapes are deliberately not those that the analyser fits.
"""

from dataclasses import dataclass

import numpy as np
from scipy.integrate import cumulative_trapezoid
from scipy.signal import lfilter
from scipy.special import expit
from scipy.stats import gamma, norm, skewnorm

from campaign.plugin import CampaignError
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.readers import read_runs
from campaign_thermal.run import Run
from campaign_thermal.segments import find_segments

STRETCHES = {  # file: (segment, from °C, to °C); one that begins with its leg has the start-up
    "dsc-dialects/ta_trios_decimal_comma.txt": [(1, 0, 280), (2, 400, 110), (3, 0, 270)],
    "dsc-dialects/netzsch_dsc.txt": [(3, 90, 170)],
    "dsc-hard/polyamide_150.txt": [(5, 0, 150), (4, 110, 30), (4, 245, 180)],
    "dsc-hard/heat_cool_heat_trios.xlsx": [(1, 85, 190), (2, 300, 35), (3, 90, 190)],
    "dsc-hard/pet_mettler.txt": [(1, 128, 205)],
    "dsc-hard/moulding_compound_3.txt": [(1, 200, 248)],
    "dsc-cure-smc-ta/3Cpm_a.xlsx": [(1, 205, 295)],
    "dsc-cure-smc-ta/5Cpm_a.xlsx": [(1, 205, 295)],
}
SPAN_K, FIRST_C = 300, -40
TG_TOLERANCE_K, HEAT_TOLERANCE, HEAT_TOLERANCE_J_G = 3.0, 0.1, 3.0


@dataclass
class Case:
    """Heat released in J/(g K) on heating, and the right answers."""

    released: np.ndarray
    tg_c: float | None = None
    heat_j_g: float | None = None
    is_clear: bool = True
    is_cooling: bool = False


def backgrounds(instruments):
    """For each stretch: K/min, kelvin travelled, and J/(g K) with endotherms down."""
    found = []
    for name, stretches in STRETCHES.items():
        run = read_runs(instruments / name, "dsc")[0]
        w_g = run.heat_flow_mw / 10 if run.heat_flow_w_g is None else run.heat_flow_w_g
        for number, *ends_c in stretches:
            leg = run.segments[number - 1]
            celsius = run.temperature_c[leg.rows]
            rows = leg.start + np.flatnonzero((celsius >= min(ends_c)) & (celsius <= max(ends_c)))
            rate = abs(leg.rate_k_min)
            j_gk = w_g[rows] * 60 / leg.rate_k_min * (-1 if run.exotherm == "down" else 1)
            travel = (run.time_s[rows] - run.time_s[rows[0]]) * rate / 60
            found.append((rate, *_lengthened(travel, j_gk, 40 if rows[0] == leg.start else 0)))
    return found


def _lengthened(x, y, start_up_k):
    """Turned about its last point until long enough, which keeps level and slope continuous."""
    while x[-1] < SPAN_K:
        back = np.flatnonzero(x >= start_up_k)[-2::-1]
        x, y = np.r_[x, 2 * x[-1] - x[back]], np.r_[y, 2 * y[-5:].mean() - y[back]]
    return x[x <= SPAN_K], y[x <= SPAN_K]


def glass(rng, c, low=10, high=200, ageing=0.0, sizes=(0.15, 0.55), widths=(2, 6)):
    """A step with its Tg between `low` and `high` °C. Here and below, `c` holds the scan's °C."""
    tg, sd, delta_cp = rng.uniform(low, high), rng.uniform(*widths), rng.uniform(*sizes)
    rise = expit(1.7 * (c - tg) / sd) ** rng.uniform(0.6, 1.3)  # lopsided, with long tails
    rise += ageing * np.exp(-0.5 * ((c - tg - rng.uniform(1, 2) * sd) / (0.7 * sd)) ** 2)
    return Case(-delta_cp * rise, c[np.argmax(rise >= 0.5)])


def cure(rng, c, heats=(100, 500), peaks=(110, 170)):
    """A lopsided exotherm, sometimes with a shoulder, after which the heat capacity has shifted."""
    heat, peak, sd = rng.uniform(*heats), rng.uniform(*peaks), rng.uniform(7, 20)
    rate = skewnorm.pdf(c, rng.uniform(-2, 2), peak, sd)
    rate += rng.choice([0, 0.3]) * norm.pdf(c, peak + 1.5 * sd, sd)  # a shoulder
    done = cumulative_trapezoid(rate, c, initial=0)
    return Case(heat * (rate + rng.uniform(0, 6e-4) * done) / done[-1], None, heat)


def melt(rng, c, low, high, heats=(10, 80)):
    """A melting dip between `low` and `high` °C, with the instrument's lag."""
    shape = skewnorm.pdf(c, rng.uniform(-5, 0), rng.uniform(low, high), rng.uniform(2, 9))
    lag = np.exp(-np.median(np.diff(c)) / rng.uniform(0.3, 1.5))
    return Case(-rng.uniform(*heats) * lfilter([1 - lag], [1, -lag], shape))


def combined(*cases):
    """The sum of the cases, with the first Tg and the first heat among them as its answers."""
    answers = [[getattr(case, name) for case in cases] for name in ("tg_c", "heat_j_g")]
    tg_c, heat = (next(filter(None, values), None) for values in answers)
    return Case(sum(case.released for case in cases), tg_c, heat)


def vitrified(rng, c):
    """A Tg, right above which the cure resumes."""
    step, heat = glass(rng, c, 20, 90, sizes=(0.25, 0.5), widths=(2, 4)), rng.uniform(20, 80)
    rate = gamma.pdf(c, 3, step.tg_c + rng.uniform(4, 12), rng.uniform(8, 13))
    return combined(step, Case(heat * rate, None, heat))


def cold_crystallisation(rng, c):
    """A Tg, then an exotherm that is no cure, since as much melts later."""
    step, heat = glass(rng, c, 10, 80, sizes=(0.25, 0.55)), rng.uniform(8, 35)
    crystals = Case(heat * norm.pdf(c, step.tg_c + rng.uniform(30, 60), rng.uniform(3, 8)))
    return combined(step, crystals, melt(rng, c, 180, 230, (heat, 1.5 * heat)))


def dip_before_cure(rng, c):
    """A cure with a small endotherm at its foot, which could pass for a Tg."""
    main = cure(rng, c, peaks=(130, 170))
    foot_c = c[np.argmax(main.released > 0.1)] - rng.uniform(5, 20)
    return combined(main, Case(-rng.uniform(2, 6) * norm.pdf(c, foot_c, rng.uniform(4, 8))))


def unclear(case):
    """The case, marked as one whose value may be missed without a word."""
    case.is_clear = False
    return case


def cooled(case):
    """The case, marked to be scanned from hot to cold."""
    case.is_cooling = True
    return case


KINDS = {
    "Nothing added": lambda rng, c: Case(0 * c),
    "Tg": glass,
    "Tg of an aged glass": lambda rng, c: glass(rng, c, ageing=rng.uniform(0.3, 2)),
    "Tg on cooling": lambda rng, c: cooled(glass(rng, c)),
    "Cure": cure,
    "Tg, then cure": lambda rng, c: combined(glass(rng, c, 5, 40), cure(rng, c, peaks=(130, 170))),
    "Tg, then residual cure": lambda rng, c: combined(
        glass(rng, c, 10, 60), cure(rng, c, (15, 80))
    ),
    "Cure resumes at Tg": vitrified,
    "Melting": lambda rng, c: melt(rng, c, 30, 220),
    "Melting, then cure": lambda rng, c: combined(
        melt(rng, c, 10, 60), cure(rng, c, peaks=(140, 170))
    ),
    "Tg, cold crystallisation, melting": cold_crystallisation,
    "A dip before cure": lambda rng, c: unclear(dip_before_cure(rng, c)),
    "A faint or wide Tg": lambda rng, c: unclear(glass(rng, c, sizes=(0.05, 0.15), widths=(2, 9))),
}


def simulate(kind, seed, grounds):
    """A run and its answers. Half of the runs do not state which way exotherms point."""
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    rate, travel, ground = grounds[rng.integers(len(grounds))]
    celsius = FIRST_C + travel
    case = KINDS[kind](rng, celsius)
    j_gk = ground + case.released
    if case.is_cooling:
        j_gk = -ground - np.interp(celsius[-1] - travel, celsius, case.released)
        celsius = celsius[-1] - travel
    time_s, sign = travel * 60 / rate, rng.choice([1, -1])
    run = Run(
        "simulated",
        time_s=time_s,
        temperature_c=celsius,
        heat_flow_w_g=sign * j_gk * rate / 60,
        exotherm=("up" if sign > 0 else "down") if rng.random() < 0.5 else None,
        segments=find_segments(time_s, celsius),
    )
    return run, case


def judge(run, case):
    """Right, withheld, or wrong: a false value, or a clear one missed without a word."""
    try:
        analysis = analyse(run)
    except CampaignError:
        return "withheld"
    tg_c = analysis.glass_leg and analysis.glass_leg.glass.midpoint_c
    try:
        heat = analysis.enthalpy_j_g()
    except CampaignError:
        heat = None
    heat_tolerance = max(HEAT_TOLERANCE * (case.heat_j_g or 0), HEAT_TOLERANCE_J_G)
    verdicts = set()
    for found, truth, tolerance, is_flagged in (
        (tg_c, case.tg_c, TG_TOLERANCE_K, analysis.notes_settled_by("window")),
        (
            heat,
            case.heat_j_g,
            heat_tolerance,
            analysis.notes_settled_by("limits") or analysis.cure_leg,
        ),
    ):
        if found is not None and (truth is None or abs(found - truth) > tolerance):
            verdicts.add("wrong")
        elif found is None and truth is not None:
            verdicts.add("withheld" if is_flagged or not case.is_clear else "wrong")
    return next((verdict for verdict in ("wrong", "withheld") if verdict in verdicts), "right")
