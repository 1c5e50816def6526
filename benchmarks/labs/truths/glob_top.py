"""The truth of the simulated glob top."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.08),
    "gel_time": (0, 0.05),
    "tg": (2.2, 0),
    "expansion": (0, 0.035),
    "modulus": (0, 0.04),
    "adhesion": (0.14, 0),
}
EPOXIES = {"DGEBF": 163, "cycloaliphatic": 132, "naphthalene": 145, "core_shell": 231}
ANHYDRIDES = {"MHHPA": 166, "DDSA": 274}
LIQUIDS = {
    **{"DGEBF": 1.195, "cycloaliphatic": 1.17, "naphthalene": 1.23, "core_shell": 1.13},
    **{"MHHPA": 1.155, "DDSA": 1.005, "imidazole": 0.975, "silane": 1.07},
}
SOLIDS = {"coarse_silica": 2.19, "fine_silica": 2.21, "ground_silica": 2.2}
MPA_S = {
    **{"DGEBF": 1700, "cycloaliphatic": 275, "naphthalene": 31000, "core_shell": 13500},
    **{"MHHPA": 66, "DDSA": 480, "imidazole": 6000, "silane": 4},
}


def by_epoxy(*values):
    return dict(zip(EPOXIES, values, strict=True))


def truth(grams, settings):
    liquid, solid, cure_c = shares(grams, LIQUIDS), shares(grams, SOLIDS), settings["cure_c"]
    volumes = per(grams, LIQUIDS | SOLIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    epoxy, rings = per(grams, EPOXIES), per(grams, ANHYDRIDES)
    of, ratio = shares(epoxy, EPOXIES), sum(rings.values()) / sum(epoxy.values())
    rubber, fine, ground = 0.27 * liquid["core_shell"], solid["fine_silica"], solid["ground_silica"]
    area_m2 = total(grams, {"coarse_silica": 1.3, "fine_silica": 5.2, "ground_silica": 3.6})
    covered = 1 - np.exp(-450 * grams["silane"] / area_m2)
    spare = liquid["silane"] * covered**2

    # Fine spheres fill the gaps between coarse ones, but flock in an anhydride until coated.
    binder = total(liquid, {name: v**-0.08 for name, v in MPA_S.items()}) ** (-1 / 0.08)
    packing = 0.69 - 0.14 * ground + 0.085 * (1 - ground) * fine / 0.22 * np.exp(1 - fine / 0.22)
    packing -= 0.035 * (1 - covered) + 0.15 * rubber
    room = np.maximum(1 - loading / packing, 0.004)
    viscosity = binder * np.exp(0.9 * loading + 2.4 * fine * (1 - covered)) / room**1.75

    # Silanols hold some imidazole, which is also slow to open a cycloaliphatic ring.
    active = 100 * liquid["imidazole"]
    active /= 1 + 0.045 * (1 - 0.7 * covered) * area_m2 / sum(grams[n] for n in LIQUIDS)
    rate = (0.02 + 0.175 * active**0.8) * total(of, by_epoxy(1, 0.45, 1.25, 0.95))
    rate *= (1 - 0.75 * liquid["DDSA"]) / ratio**0.3
    gel_time = 0.6 + 1 / rate

    # Epoxy also reacts with itself, so the best index is below one. A hot oven boils off MHHPA.
    lost = 0.07 * onset(cure_c, 160, 18) * onset(gel_time, 12, 8)
    excess = ratio - lost - (0.93 - 0.07 * active - 0.08 * of["cycloaliphatic"])
    network = total(of, by_epoxy(134, 198, 182, 133)) - 150 * liquid["DDSA"] - 600 * spare
    network -= (np.hypot(excess, 0.08) - 0.08) * np.where(excess > 0, 120, 75)
    network -= 7 * np.maximum(active - 0.8, 0)
    uncured = np.exp(-((8 * 1.75 ** ((cure_c - 120) / 10) * rate * 2.2) ** 0.6))
    tg = lesser(network, cure_c + 22, 14) - 55 * uncured

    air = 0.03 * onset(np.log(viscosity), np.log(90000), 1.0)
    matrix = 66 - 24 * liquid["naphthalene"] + 52 * liquid["DDSA"] + 135 * rubber
    matrix += 0.12 * (network - tg) + 14 * np.abs(excess)
    expansion = 0.55 * loading + matrix * (1 - loading) ** (1.26 + 0.1 * ground + 0.05 * covered)
    gpa = 3.05 + 1.3 * liquid["naphthalene"] + 0.7 * liquid["cycloaliphatic"] - 2.7 * liquid["DDSA"]
    modulus = gpa * np.exp(-2.9 * rubber + loading * (2.25 + 0.3 * ground + 0.08 * covered))
    modulus *= 1 - 3 * air

    # Steam splits esters, most where acid is left, and the locked-in stress then lifts the edge.
    stress = modulus * (expansion - 9) * (np.minimum(tg, cure_c) - 25) / 20000
    adhesion = 1.5 + 1.25 * (1 - np.exp(-liquid["silane"] / 0.007)) - 0.9 * stress
    adhesion += 0.9 * np.tanh(rubber / 0.04) + 1.8 * liquid["naphthalene"] + 0.8 * liquid["DDSA"]
    adhesion -= 1.5 * of["cycloaliphatic"] + 0.8 * onset(excess, 0.1, 0.1) + 2.5 * uncured
    adhesion -= 14 * air + 0.3 * ground + 0.25 * np.maximum(active - 0.7, 0)
    return {
        **{"viscosity": viscosity, "gel_time": gel_time, "tg": tg, "expansion": expansion},
        **{"modulus": modulus, "adhesion": adhesion, "paste": viscosity > 400_000},
    }
