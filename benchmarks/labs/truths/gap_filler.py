"""The truth of the simulated gap filler."""

import numpy as np

from .sums import onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.09),
    "pot_life": (0, 0.07),
    "k": (0, 0.04),
    "hardness": (1.8, 0),
    "lap_shear": (0, 0.09),
    "bleed": (0.1, 0),
}
ALCOHOLS = {"PPG-1000": 510, "PPG_triol": 1025, "castor_oil": 348}
ISOCYANATES = {"HDI_trimer": 185, "prepolymer": 346}
LIQUIDS = {
    **{"PPG-1000": 1.005, "PPG_triol": 1.01, "castor_oil": 0.96, "adipate": 0.92},
    **{"dispersant": 1.04, "tin": 0.93, "HDI_trimer": 1.155, "prepolymer": 1.1},
}
SOLIDS = {"coarse_ATH": 2.41, "fine_ATH": 2.42, "round_alumina": 3.76, "fine_alumina": 3.92}
MPA_S = {
    **{"PPG-1000": 165, "PPG_triol": 540, "castor_oil": 740, "adipate": 21},
    **{"dispersant": 2400, "tin": 22, "HDI_trimer": 1350, "prepolymer": 4600},
}


def by_solid(*values):
    return dict(zip(SOLIDS, values, strict=True))


def truth(grams, settings):
    liquid, volumes = shares(grams, LIQUIDS), per(grams, LIQUIDS | SOLIDS)
    solid, liquid_g = shares(volumes, SOLIDS), sum(grams[name] for name in LIQUIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    fine, area_m2 = (
        solid["fine_ATH"] + solid["fine_alumina"],
        total(grams, by_solid(0.25, 4, 0.1, 1.3)),
    )
    covered = 1 - np.exp(-330 * grams["dispersant"] / area_m2)
    spare = liquid["dispersant"] * covered**3
    oil = liquid["adipate"] + liquid["tin"] + spare

    # Whichever of the coarse skeleton and the fine paste jams first sets the packing.
    skeleton = total(solid, {"coarse_ATH": 1 / 0.6, "round_alumina": 1 / 0.67}) + 0.35 * fine
    paste = total(solid, {"fine_ATH": 1 / 0.5, "fine_alumina": 1 / 0.57}) * (1.25 - 0.25 * covered)
    paste += 1 - fine
    room = np.maximum(1 - loading * (skeleton**22 + paste**22) ** (1 / 22), 0.004)
    binder = total(liquid, {name: v**0.1 for name, v in MPA_S.items()}) ** 10
    viscosity = 2.6 * binder * np.exp(3 * fine * (1 - covered)) / room**2.1

    # The powders' moisture takes isocyanate, and their surface and the acid dispersant take tin.
    hydroxyl, nco = per(grams, ALCOHOLS), per(grams, ISOCYANATES)
    of, trimer = shares(hydroxyl, ALCOHOLS), shares(nco, ISOCYANATES)["HDI_trimer"]
    water = total(grams, by_solid(0.6e-4, 4e-4, 0.2e-4, 1.5e-4)) / 9
    ratio = sum(nco.values()) / (sum(hydroxyl.values()) + 0.6 * water)
    groups = 1000 * sum(hydroxyl.values()) / liquid_g
    tin = 100 * liquid["tin"] / (1 + 0.12 * area_m2 / liquid_g * (1 - 0.6 * covered) + 28 * spare)
    rate = (0.08 + tin**0.8) * groups**0.9 * ratio * (1 + 0.5 * of["castor_oil"] + 0.3 * trimer)
    pot_life = 85 * room**0.15 / rate

    # Only what has reacted beyond the gel point bears load, or holds oil.
    arms = total(of, {"PPG-1000": 1.96, "PPG_triol": 2.8, "castor_oil": 2.7})
    beyond = np.minimum(ratio, 1 / ratio**0.3) * (arms - 1) * (1.25 + 0.95 * trimer) * 0.88 - 1
    beyond = np.logaddexp(0, 9 * beyond) / 9
    gel = 1 - np.exp(-2.6 * beyond)
    rubber = 0.62 * groups * beyond**1.3 * (1 - oil) ** 1.4 * (1 - 0.35 * onset(pot_life, 160, 70))
    mpa = 0.05 + rubber * (1 + 1.1 * fine * (1.3 - covered)) / (room + 0.12) ** 1.45
    hardness = 100 * mpa**0.7 / (mpa**0.7 + 1.45)

    air = 0.05 * onset(np.log(viscosity), np.log(300_000), 1.1)
    air += 0.1 * water / sum(nco.values()) * ratio**2
    grain = total(solid, by_solid(3.55, 3.1, 4.05, 3.55)) + 1.8 * fine * solid["round_alumina"]
    k = 0.17 * np.exp(grain * loading * (0.72 + 0.4 * loading)) * (1 + 0.1 * (1 - room) ** 6)
    k *= (1 - 2.4 * air) * (0.95 + 0.05 * covered)
    lap_shear = 0.03 + 0.62 * mpa**0.55 * gel * np.exp(-1.7 * oil - 9 * spare) * (1 - 4 * air)
    lap_shear *= (1 + 0.5 * liquid["castor_oil"]) * (1 - 0.35 * solid["coarse_ATH"])

    # Fine pores hold the oil. A tight network, or one rich in castor oil, squeezes it out.
    loose = oil * (1 + 0.9 * liquid["castor_oil"] + 0.2 * rubber) + 0.45 * (1 - gel) * (1 - oil)
    bleed = 1 + 6 * (0.13 + 0.2 * fine + 0.004 * area_m2 / liquid_g - loose)
    return {
        **{"viscosity": viscosity, "pot_life": pot_life, "k": k, "hardness": hardness},
        **{"lap_shear": lap_shear, "bleed": bleed, "paste": viscosity > 1_200_000},
    }
