"""The truth of the simulated floor."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.07),
    "pot_life": (0, 0.06),
    "hardness": (1.8, 0),
    "strength": (0, 0.04),
    "wear": (0, 0.07),
    "water_spot": (0.18, 0),
}
EPOXIES = {"DGEBA": 189, "DGEBF": 172, "alkyl_ether": 298}
AMINES = {"IPDA": 43, "MXDA": 34.4, "phenalkamine": 131}
LIQUIDS = {
    **{"DGEBA": 1.165, "DGEBF": 1.19, "alkyl_ether": 0.895, "IPDA": 0.922, "MXDA": 1.05},
    **{"phenalkamine": 0.985, "benzyl_alcohol": 1.045, "salicylic_acid": 1.35},
}
SOLIDS = {"quartz_flour": 2.65, "sand": 2.63, "baryte": 4.15}
MPA_S = {
    **{"DGEBA": 13200, "DGEBF": 4300, "alkyl_ether": 8, "IPDA": 19, "MXDA": 7},
    **{"phenalkamine": 2600, "benzyl_alcohol": 6, "salicylic_acid": 50000},
}


def by_amine(*values):
    return dict(zip(AMINES, values, strict=True))


def truth(grams, settings):
    liquid, volumes = shares(grams, LIQUIDS), per(grams, LIQUIDS | SOLIDS)
    solid = shares(volumes, SOLIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    of = shares(amine, AMINES)
    ratio = (sum(amine.values()) - grams["salicylic_acid"] / 138) / sum(epoxy.values())
    alcohol, acid, ether = (liquid[n] for n in ("benzyl_alcohol", "salicylic_acid", "alkyl_ether"))

    # The powders thicken the resin, and the sand rolls in that slurry. The acid forms a thick salt.
    binder = 1.25 * total(liquid, {name: v**-0.07 for name, v in MPA_S.items()}) ** (-1 / 0.07)
    sand = loading * solid["sand"]
    powder = (loading - sand) / (1 - sand)
    limit = 0.55 + 0.06 * solid["baryte"] + 0.12 * liquid["phenalkamine"]
    slurry = binder * np.exp(11 * acid) / np.maximum(1 - powder / limit, 0.005) ** 1.6
    viscosity = slurry / np.maximum(1 - sand / (0.6 - 0.15 * powder), 0.005) ** 1.7
    sinking = onset(-np.log(slurry), -np.log(800), 0.7) * (solid["sand"] + 0.4 * solid["baryte"])
    air = 0.05 * onset(np.log(viscosity), np.log(12000), 1.0)

    # The phenalkamine brings its own catalyst, and gains less from the others.
    catalysis = 1 + (5.5 * alcohol + 0.95 * np.tanh(acid / 0.014)) * (1 - 0.7 * of["phenalkamine"])
    pace = catalysis * ratio**0.7 * (1 - 2.1 * ether) * (1 - alcohol)
    warm = total(of, by_amine(1 / 105, 1 / 50, 1 / 36)) * pace
    pot_life = (0.52 + 0.75 * loading) / warm
    cold = total(of, by_amine(0.8, 1.9, 3.1)) * pace

    # At room temperature the network turns to glass before it is whole, unless it is plasticised.
    network = total(of, by_amine(148, 116, 78)) - 265 * ether - 330 * alcohol
    network -= 70 * (np.hypot(ratio - 1, 0.06) - 0.06) + 22 * liquid["DGEBF"]
    tg, brittle = lesser(network, 57, 12), onset(network, 92, 24)
    early = lesser(-24 + 66 * (1 - np.exp(-0.72 * cold)), network - 14, 10)
    hardness = (76 + 14 * loading) * onset(early, 14, 19) - 5 * sinking

    strength = (84 + 44 * loading - 150 * alcohol) * onset(tg, 30, 15) * (1 - 0.16 * brittle)
    strength *= (1 - 0.5 * liquid["phenalkamine"]) * (1 - 0.3 * sand) * (1 - 3.5 * air)
    strength *= 1 - 0.25 * loading * solid["baryte"]
    wear = 72 + 38 * brittle + 60 * onset(-tg, -36, 9) + 150 * alcohol**1.5 + 300 * air
    wear *= 1 + loading * (1.5 * solid["baryte"] - 0.3 * solid["quartz_flour"]) + 0.3 * sinking

    # Small free amines take up carbon dioxide and water for as long as the surface is open.
    exposed = total(of, by_amine(0.85, 2.5, 0.1)) * ratio**2.5 / (0.5 + 0.5 * cold) ** 0.4
    exposed *= np.exp(-3 * alcohol - 1.8 * liquid["phenalkamine"]) * (1 + 0.4 * sinking)
    water_spot = 3.6 - 1.85 * exposed - 0.6 * onset(-early, -8, 10)
    return {
        **{"viscosity": viscosity, "pot_life": pot_life, "hardness": hardness, "wear": wear},
        **{"strength": strength, "water_spot": water_spot, "paste": viscosity > 60_000},
    }
