"""The truth of the simulated toughened adhesive."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.08),
    "pot_life": (0, 0.07),
    "tg": (1.8, 0),
    "lap_shear": (0.3, 0.04),
    "peel": (0.1, 0.08),
    "sag": (0.1, 0),
}
EPOXIES = {"DGEBA": 188.5, "CTBN_adduct": 352, "core_shell": 239, "NPGDGE": 146}
AMINES = {"polyamide": 106, "ether_amine": 56, "MXDA": 34.6}
LIQUIDS = {
    **{"DGEBA": 1.165, "CTBN_adduct": 1.07, "core_shell": 1.12, "NPGDGE": 1.05},
    **{"polyamide": 0.965, "ether_amine": 1.005, "MXDA": 1.05},
}
SOLIDS = {"chalk": 2.71, "talc": 2.78, "fumed_silica": 2.1}
MPA_S = {
    **{"DGEBA": 12100, "CTBN_adduct": 245000, "core_shell": 24000, "NPGDGE": 22},
    **{"polyamide": 14500, "ether_amine": 14, "MXDA": 8},
}


def truth(grams, settings):
    liquid, cure_c = shares(grams, LIQUIDS), settings["cure_c"]
    volume = shares(per(grams, LIQUIDS | SOLIDS), LIQUIDS | SOLIDS)
    mineral = volume["chalk"] + volume["talc"]
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    ratio, of = sum(amine.values()) / sum(epoxy.values()), shares(amine, AMINES)

    # Free volumes add, as in Doolittle's liquid, and the fillers follow Mooney.
    free = total(liquid, {name: 1 / np.log(v / 0.02) for name, v in MPA_S.items()})
    binder = 0.02 * np.exp(1 / free + 1.6 * liquid["polyamide"] * liquid["CTBN_adduct"] + 0.2)
    swept = total(volume, {"chalk": 3.0, "talc": 5.6, "fumed_silica": 9})
    jammed = total(volume, {"chalk": 1.3, "talc": 2.2, "fumed_silica": 5})
    # Small polar amines wet the silica and break its network up; the talc's edges join it.
    gel = 100 * volume["fumed_silica"] / (1 - mineral)
    gel *= np.exp(-3.2 * liquid["ether_amine"] - 1.8 * liquid["MXDA"] + 0.5 * liquid["polyamide"])
    yield_pa = 34 * gel**2.1 * (1 + 7 * volume["talc"]) + 2600 * volume["talc"] ** 2
    yield_pa += 300 * volume["chalk"] ** 2
    viscosity = binder * np.exp(swept / np.maximum(1 - jammed, 0.15)) + 85 * yield_pa
    density = sum(grams.values()) / sum(per(grams, LIQUIDS | SOLIDS).values())
    sag = 1 + np.log((yield_pa + 4e-4 * viscosity) / (125 * density))

    rate = total(of, {"polyamide": 1 / 112, "ether_amine": 1 / 74, "MXDA": 1 / 40})
    rate *= ratio**0.6 * (1 + 0.7 * liquid["CTBN_adduct"] - 0.9 * liquid["NPGDGE"])
    rate *= 1 + 0.8 * of["polyamide"] * of["MXDA"] + 0.06 * gel
    pot_life = (1 + 1.3 * volume["chalk"] + 0.5 * volume["talc"]) / rate

    # The liquid rubber toughens only if it comes out of solution before the gel point.
    nitrile, shells = 0.4 * liquid["CTBN_adduct"], 0.24 * liquid["core_shell"]
    apart = 0.25 + 0.65 * onset(cure_c - 30 * of["MXDA"] - 90 * liquid["NPGDGE"], 42, 22)
    network = total(of, {"polyamide": 91, "ether_amine": 66, "MXDA": 121})
    network -= 14 * of["polyamide"] * of["MXDA"] + 190 * nitrile * (1.08 - apart)
    network *= 1 - 1.55 * liquid["NPGDGE"] + 1.8 * liquid["NPGDGE"] ** 2
    network -= 330 * (ratio - 1.03) ** 2 / (1 + 3 * np.abs(ratio - 1.03))
    tg = lesser(network, 0.88 * cure_c + 25 + 6 * of["MXDA"], 11) + 9 * volume["talc"]
    finished = 1 - 0.4 * onset(network - tg, 24, 13)

    rubber = nitrile * apart + 1.25 * shells + 9 * nitrile * apart * shells
    inverted = onset(nitrile, 0.135, 0.03)
    wetting = 1 - 0.35 * onset(np.log(viscosity), np.log(170_000), 0.9)
    ductility = np.exp(-(network - 75) / 75) * (1 + 0.9 * (ratio - 1))
    peel = (0.8 + 6.4 * rubber**1.5 / (rubber**1.5 + 0.09**1.5)) * ductility * finished * wetting
    peel *= np.exp(-1.3 * volume["chalk"] - 3.4 * volume["talc"]) * (1 + 0.35 * liquid["polyamide"])

    # The joint gives way in the glue or at the metal, whichever is weaker.
    cohesion = 37 * onset(tg, 42, 30) * (1 - 1.2 * (nitrile + shells)) * (1 - 0.3 * inverted)
    cohesion *= 1 + 0.5 * volume["chalk"] - 0.9 * volume["talc"]
    bloom = of["MXDA"] * ratio**2 * onset(-cure_c, -65, 25)
    adhesion = (18 + 7.5 * np.sqrt(peel)) * wetting * (1 - 0.3 * bloom) * (1 - 1.6 * mineral**2)
    lap_shear = lesser(cohesion, adhesion, 5)
    return {
        **{"viscosity": viscosity, "pot_life": pot_life, "tg": tg, "lap_shear": lap_shear},
        **{"peel": peel, "sag": sag, "paste": viscosity > 300_000},
    }
