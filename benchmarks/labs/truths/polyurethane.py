"""The truth of the simulated polyurethane."""

import numpy as np

from .sums import onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.06),
    "gel_time": (0, 0.06),
    "tg": (1.6, 0),
    "hardness": (1.2, 0),
    "elongation": (0, 0.08),
    "flame": (0.12, 0),
}
ALCOHOLS = {"castor_oil": 350, "PPG-2000": 1030, "triol": 145, "butanediol": 45.3}
ISOCYANATES = {"pMDI": 135.5, "prepolymer": 271}
LIQUIDS = {
    **{"castor_oil": 0.96, "PPG-2000": 1.0, "triol": 1.04, "butanediol": 1.015},
    **{"phosphate": 1.19, "bismuth": 1.0, "pMDI": 1.235, "prepolymer": 1.14},
}
SOLIDS = {"ATH": 2.42, "chalk": 2.69}
MPA_S = {
    **{"castor_oil": 760, "PPG-2000": 370, "triol": 330, "butanediol": 78},
    **{"phosphate": 38, "bismuth": 450, "pMDI": 245, "prepolymer": 1750},
}


def truth(grams, settings):
    liquid, mass = shares(grams, LIQUIDS), shares(grams, LIQUIDS | SOLIDS)
    volume = shares(per(grams, LIQUIDS | SOLIDS), LIQUIDS | SOLIDS)
    loading, fine = volume["ATH"] + volume["chalk"], shares(volume, SOLIDS)["ATH"]
    hydroxyl, nco = per(grams, ALCOHOLS), per(grams, ISOCYANATES)
    of, liquid_g = shares(hydroxyl, ALCOHOLS), sum(grams[name] for name in LIQUIDS)
    # The fillers' moisture takes up isocyanate, and leaves bubbles.
    water = total(grams, {"ATH": 3.5e-4, "chalk": 1.5e-4}) / 9
    ratio = sum(nco.values()) / (sum(hydroxyl.values()) + water)
    groups = 1000 * sum(hydroxyl.values()) / liquid_g

    # The tin-free catalyst is spent on the ATH's surface, and on the phosphate's acid.
    active = 100 * liquid["bismuth"] / (1 + 2.2 * mass["ATH"] + 5 * liquid["phosphate"])
    rate = total(of, {"castor_oil": 1, "PPG-2000": 0.45, "triol": 0.8, "butanediol": 1.9})
    rate *= (groups / 2) ** 0.9 * (1 / 150 + active**0.85 / 7.5) * (1 + 0.5 * mass["chalk"])
    polymeric = shares(nco, ISOCYANATES)["pMDI"]
    branches = total(of, {"castor_oil": 0.7, "PPG-2000": -0.12, "triol": 1}) + 0.7 * polymeric
    gel_time = 1.35 / (rate * (0.45 + branches) ** 0.6 * ratio**1.2)

    # Kendall and Monroe's cube roots, then Eilers's suspension.
    binder = total(liquid, {name: v ** (1 / 3) for name, v in MPA_S.items()}) ** 3
    packing = 0.6 - 0.085 * fine + 0.17 * fine * (1 - fine) + 0.06 * liquid["castor_oil"]
    room = np.maximum(1 - loading / packing, 0.005)
    viscosity = binder * (1 + (1.5 + 0.6 * fine) * loading / room) ** 2 * (1 + 4 / gel_time)

    # Hard segments that gather in domains stiffen the rubber and leave its Tg low.
    hard = liquid["pMDI"] + 0.58 * liquid["prepolymer"] + liquid["butanediol"]
    gathered = onset(of["butanediol"] - 0.5 * of["triol"] - 0.25 * polymeric, 0.1, 0.25)
    complete = np.exp(-3.2 * np.maximum(1 - ratio, 0) - 0.6 * np.maximum(ratio - 1.05, 0))
    junctions = groups * np.maximum(branches, 0.05) * complete**2
    tg = -66 + 105 * hard * (1 - 0.5 * gathered) + 8.5 * junctions + 17 * liquid["castor_oil"]
    tg += 40 * liquid["triol"] - 48 * liquid["phosphate"] * (0.4 + 2 * hard) + 7 * loading

    bubbles = 0.3 * water / sum(nco.values()) * (gel_time / 30) ** 0.4 * ratio**2
    mpa = (0.25 + 1.25 * junctions + 34 * hard**2 * gathered) * (1 - liquid["phosphate"]) ** 3
    mpa *= (1 + 1.6 * loading + 7 * loading**2) * (1 + 14 * onset(tg, 20, 16)) / (1 + 2 * bubbles)
    hardness = 100 * mpa**0.85 / (mpa**0.85 + 2.0)
    elongation = 265 / (0.35 + junctions) ** 0.75 * (1 + 0.7 * gathered) * room**0.55
    elongation *= np.exp(-3 * bubbles - 0.35 * (1 - fine)) * (1 - 0.3 * polymeric)
    # The phosphate sweats out of an oily network.
    sweating = onset(liquid["phosphate"] + 0.12 * liquid["castor_oil"], 0.2, 0.04)
    elongation *= 1 - 0.25 * sweating

    oxygen_index = 18.6 + 21 * mass["ATH"] ** 1.5 + 2.5 * mass["chalk"] + 6 * liquid["pMDI"]
    oxygen_index += 30 * liquid["phosphate"] * (1 - 0.9 * mass["chalk"]) * (1 - 0.2 * sweating)
    oxygen_index -= 2.2 * liquid["PPG-2000"] + 1.5 * onset(-junctions, -0.9, 0.4)
    flame = 2 + (oxygen_index - 27.5) / 2.5
    return {
        **{"viscosity": viscosity, "gel_time": gel_time, "tg": tg, "hardness": hardness},
        **{"elongation": elongation, "flame": flame, "paste": viscosity > 60_000},
    }
