"""The truth of the simulated tooling resin."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.07),
    "pot_life": (0, 0.07),
    "tg": (2.5, 0),
    "expansion": (0, 0.035),
    "shrinkage": (0.05, 0.06),
    "demould": (0.15, 0),
}
EPOXIES = {"DGEBA": 185.5, "novolac": 178, "TGAP": 105, "BDDGE": 134}
AMINES = {"IPDA": 43, "DMDC": 60.5, "DETDA": 45.2}
LIQUIDS = {
    **{"DGEBA": 1.162, "novolac": 1.215, "TGAP": 1.21, "BDDGE": 1.075},
    **{"IPDA": 0.922, "DMDC": 0.944, "DETDA": 1.02},
}
SOLIDS = {"aluminium": 2.68, "quartz": 2.64, "milled_glass": 2.56}
MPA_S = {
    **{"DGEBA": 12100, "novolac": 47000, "TGAP": 780, "BDDGE": 16},
    **{"IPDA": 16, "DMDC": 125, "DETDA": 190},
}


def by_solid(*values):
    return dict(zip(SOLIDS, values, strict=True))


def truth(grams, settings):
    liquid, set_c, post_c = shares(grams, LIQUIDS), settings["set_c"], settings["post_c"]
    volumes = per(grams, LIQUIDS | SOLIDS)
    solid = shares(volumes, SOLIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    resin, hydrogen = shares(grams, EPOXIES), shares(amine, AMINES)
    ratio, aromatic = sum(amine.values()) / sum(epoxy.values()), hydrogen["DETDA"]

    # Free volumes add, as Doolittle has it. Then Eilers's suspension, in which fibres tangle.
    free_volume = total(liquid, {name: 1 / np.log(v / 0.02) for name, v in MPA_S.items()})
    binder = 0.027 * np.exp(1 / free_volume)
    packing = 1 / total(solid, by_solid(1 / 0.6, 1 / 0.54, 1 / 0.3))
    packing += 0.27 * solid["aluminium"] ** 1.5 * solid["quartz"]
    crowding = np.minimum(loading / packing, 0.995)
    viscosity = binder * (1 + 1.3 * loading / (1 - crowding)) ** 2
    viscosity *= 1 + 45 * (loading * solid["milled_glass"]) ** 2

    rate = total(hydrogen, {"IPDA": 1 / 100, "DMDC": 1 / 290, "DETDA": 1 / 3000}) * ratio**0.75
    rate *= 1 + 0.45 * resin["novolac"] - 0.15 * resin["TGAP"] - 1.1 * resin["BDDGE"]
    rate *= 1 + 0.3 * loading * solid["quartz"]
    # The block's own heat, which metal carries away.
    groups = np.minimum(ratio, 1) * sum(epoxy.values()) / sum(volumes.values())
    heat = 1.05e6 * groups * rate * 2 ** ((set_c - 25) / 17)
    heat /= 1 + 4.5 * loading * solid["aluminium"]
    exotherm = 120 * np.tanh(heat / 170)
    pot_life = (1 + 0.5 * loading * solid["aluminium"]) / rate * (1 - 0.5 * crowding**4)

    network = total(hydrogen, {"IPDA": 151, "DMDC": 168, "DETDA": 181})
    network += 21 * resin["novolac"] + 88 * resin["TGAP"] - 215 * resin["BDDGE"]
    network -= 14 * aromatic * (1 - aromatic)
    # Spare epoxy groups etherify in a hot oven, given TGAP's tertiary amine.
    mended = onset(post_c, 160, 20) * np.tanh(resin["TGAP"] / 0.2)
    off_ratio = np.hypot(ratio - 0.99, 0.05) - 0.05
    network -= off_ratio * np.where(ratio < 0.99, 190 * (1 - 0.65 * mended), 135)
    tg = lesser(network, post_c + 32 - 20 * aromatic, 16)
    tg -= 7 * onset(post_c, 178, 12) * (1 - aromatic)

    # Overnight the aliphatic amines react until the glass forms, and the aromatic one lags.
    clock = 960 * 2 ** ((set_c + 0.15 * exotherm - 25) / 14)
    reacted = (1 - aromatic) * (1 - np.exp(-clock * rate / 2.5))
    reacted += aromatic * (1 - np.exp(-clock / 9000))
    warmth = (set_c + 0.25 * exotherm + 43) / (network + 18)
    frozen = warmth / (0.42 + 0.58 * warmth)
    conversion = lesser(reacted * np.minimum(ratio, 1) ** 0.5, frozen, 0.06)
    gel_point = 0.58 - 0.11 * resin["novolac"] - 0.14 * resin["TGAP"] + 0.1 * resin["BDDGE"]
    green = conversion - gel_point

    air = onset(np.log(viscosity), np.log(60000), 1.0)
    thinnest = viscosity * np.exp(-(set_c - 25) / 30) * (150 * rate) ** 0.5
    settling = onset(-np.log(thinnest), -np.log(1500), 0.9) * solid["aluminium"]
    demould = 0.75 + 7.5 * green + 0.8 * np.tanh(loading * solid["milled_glass"] / 0.05)
    demould += 1.5 * resin["BDDGE"] - 0.9 * resin["TGAP"] - 0.7 * air
    demould -= 1.2 * onset(exotherm, 65, 20)

    # Between the rule of mixtures and Turner's, which weighs by stiffness.
    matrix = 63 - 7 * resin["novolac"] - 14 * resin["TGAP"] + 45 * resin["BDDGE"]
    matrix += 6 * hydrogen["DMDC"] + 0.12 * (network - tg)
    grains = total(solid, by_solid(23.5, 12.5, 5.2))
    stiff = 13 * loading / (13 * loading + 1 - loading)
    bound = total(solid, by_solid(0.17, 0.21, 0.6))
    expansion = matrix + (grains - matrix) * (loading + bound * (stiff - loading)) + 3 * settling

    # The mould keeps its size at gelation, then cools from there and cures on, off its pattern.
    shrinkage = 0.55e-3 * expansion * (set_c + 0.6 * exotherm - 22)
    shrinkage += 600 * groups * (1 - conversion) * (1 - 1.8 * loading * solid["milled_glass"])
    shrinkage += 0.5 * settling + 0.7 * onset(-green, -0.03, 0.05)
    return {
        **{"viscosity": viscosity, "pot_life": pot_life, "tg": tg, "expansion": expansion},
        **{"shrinkage": shrinkage, "demould": demould, "paste": viscosity > 300_000},
    }
