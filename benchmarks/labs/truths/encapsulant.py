"""The truth of the simulated potting compound."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.08),
    "gel_time": (0, 0.06),
    "tg": (2.0, 0),
    "k": (0, 0.04),
    "lap_shear": (0.2, 0.07),
    "flame": (0.12, 0),
}
EPOXIES = {"DGEBA": 188, "HDDGE": 154, "PPGDGE": 313}
AMINES = {"D-230": 61, "amidoamine": 98, "TETA": 26.5}
LIQUIDS = {
    **{"DGEBA": 1.165, "HDDGE": 1.065, "PPGDGE": 1.055, "dispersant": 1.15},
    **{"D-230": 0.948, "amidoamine": 0.945, "TETA": 0.98},
}
SOLIDS = {"round_alumina": 3.78, "fine_alumina": 3.93, "ATH": 2.42, "boron_nitride": 2.22}
MPA_S = {
    **{"DGEBA": 11700, "HDDGE": 22, "PPGDGE": 58, "dispersant": 1900},
    **{"D-230": 10, "amidoamine": 430, "TETA": 21},
}


def by_solid(*values):
    return dict(zip(SOLIDS, values, strict=True))


def truth(grams, settings):
    liquid, whole, cure_c = shares(grams, LIQUIDS), shares(grams, grams), settings["cure_c"]
    volumes = per(grams, LIQUIDS | SOLIDS)
    solid = shares(volumes, SOLIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    hydrogen = shares(amine, AMINES)
    # The dispersant is an acid, and takes some amine.
    ratio = (sum(amine.values()) - grams["dispersant"] / 430) / sum(epoxy.values())

    # Dispersant covers the powders, and the fatty amine helps. Any excess stays in the resin.
    area_m2 = total(grams, by_solid(0.2, 1.6, 1.3, 7))
    dose = grams["dispersant"] / (0.0035 * area_m2)
    bare = np.exp(-1.6 * dose - 2.2 * liquid["amidoamine"])
    free = liquid["dispersant"] * onset(dose, 1.2, 0.6)

    # A power mean for the liquids. Coarse grains then crowd a suspension of the finer ones.
    binder = total(liquid, {name: v**-0.11 for name, v in MPA_S.items()}) ** (-1 / 0.11)
    binder *= 1.3 + 1.2 * liquid["amidoamine"] + 2 * liquid["TETA"]
    coarse = loading * (solid["round_alumina"] + 0.45 * solid["ATH"])
    fine = (loading - coarse) / (1 - coarse)
    bulk = total(solid, by_solid(1 / 0.64, 1 / 0.53, 1 / 0.55, 1 / 0.22))
    unlike = 4 * coarse * (loading - coarse) / loading**2
    nesting = unlike * (0.07 + 0.4 * solid["round_alumina"] * solid["fine_alumina"] ** 0.5)
    crowding = np.minimum(loading * bulk / (1 + nesting) * (1 + 0.22 * bare * fine), 0.995)
    viscosity = binder * (1 - crowding) ** -1.85 * (1 + 2.2 * bare * fine)

    # Hydroxyls and damp powder catalyse. Filler soaks up the heat that would speed a fast mix.
    rate = total(hydrogen, {"D-230": 1 / 330, "amidoamine": 1 / 115, "TETA": 1 / 36}) * ratio**0.8
    rate *= (1 - 0.9 * liquid["HDDGE"] - 1.5 * liquid["PPGDGE"]) * (1 + 9 * free)
    rate *= 1 + 0.6 * loading * solid["ATH"] + 0.5 * bare * fine
    gel_time = (1 + 1.5 * loading * onset(rate, 1 / 110, 1 / 130)) / rate

    network = total(hydrogen, {"D-230": 87, "amidoamine": 66, "TETA": 124})
    network = (network + 273) * np.exp(-0.40 * liquid["HDDGE"] - 0.56 * liquid["PPGDGE"]) - 273
    network -= (np.hypot(ratio - 1, 0.07) - 0.07) * np.where(ratio < 1, 125, 65) + 330 * free
    lag = 22 * np.exp(-180 * rate * 2 ** ((cure_c - 25) / 13) / 4)
    tg = lesser(network, cure_c + 24, 12) - lag

    air = 0.06 * onset(np.log(viscosity), np.log(50000), 1.1) + 0.01 * onset(-gel_time, -45, 20)
    thinnest = viscosity * np.exp(-(cure_c - 25) / 45) * (60 / gel_time) ** 0.5
    settling = onset(-np.log(thinnest), -np.log(700), 0.9) * coarse / loading
    # Bruggeman's medium, held back at the grains' faces. Platelets bridge the large spheres.
    power = total(solid, by_solid(2.7, 2.35, 2.3, 5.2))
    power += 3 * solid["boron_nitride"] * solid["round_alumina"] + 0.12 * unlike - 0.1 * bare
    k = 0.2 * (1 - loading) ** -power * (1 - 2.5 * air) * (1 - 0.16 * settling)

    # A joint wants a wetted, cured, yielding resin. Soft and flaky grains start its cracks.
    lap_shear = 15 + 5.5 * hydrogen["amidoamine"] - 5 * hydrogen["TETA"]
    lap_shear += 3.5 * np.tanh(liquid["PPGDGE"] / 0.1) + 9 * (np.minimum(ratio, 1.08) - 1)
    lap_shear *= (0.3 + 0.7 * onset(tg, 33, 12)) * (1 - 0.3 * onset(network - tg, 20, 14))
    lap_shear *= np.exp(-loading * total(solid, by_solid(0.25, 0.05, 0.85, 4.5)) - 22 * free)
    lap_shear *= (1 - 0.4 * crowding**8) * (1 - 3 * air)

    # Water from ATH against the fuel, of which polyethers and fats burn best.
    fuel = {
        "DGEBA": 0.9,
        "HDDGE": 1.2,
        "PPGDGE": 1.35,
        "D-230": 1.2,
        "amidoamine": 1.4,
        "TETA": 0.8,
    }
    quench = whole["ATH"] + 0.13 * (whole["round_alumina"] + whole["fine_alumina"])
    quench += 0.6 * whole["boron_nitride"]
    flame = 2 + 3.2 * np.log(quench / total(whole, fuel) / 1.2) - 0.8 * settling
    return {
        **{"viscosity": viscosity, "gel_time": gel_time, "tg": tg, "k": k},
        **{"lap_shear": lap_shear, "flame": flame, "paste": viscosity > 250_000},
    }
