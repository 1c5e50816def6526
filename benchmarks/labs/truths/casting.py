"""The truth of the simulated filled casting."""

import numpy as np

from .sums import lesser, onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.07),
    "pot_life": (0, 0.06),
    "tg": (1.8, 0),
    "k": (0, 0.03),
    "expansion": (0, 0.03),
    "cycling": (0.07, 0),
}
EPOXIES = {"DGEBA": 189.5, "DGEBF": 171, "alkyl_ether": 298, "core_shell": 281}
AMINES = {"IPDA": 43.4, "D-400": 112}
LIQUIDS = {
    **{"DGEBA": 1.163, "DGEBF": 1.19, "alkyl_ether": 0.895, "core_shell": 1.1},
    **{"IPDA": 0.922, "D-400": 0.972},
}
SOLIDS = {"quartz": 2.64, "fused_silica": 2.19, "alumina": 3.9, "wollastonite": 2.88}
MPA_S = {
    **{"DGEBA": 13600, "DGEBF": 4300, "alkyl_ether": 7, "core_shell": 33000},
    **{"IPDA": 21, "D-400": 29},
}


def by_solid(*values):
    return dict(zip(SOLIDS, values, strict=True))


def truth(grams, settings):
    liquid, cure_c = shares(grams, LIQUIDS), settings["cure_c"]
    volumes = per(grams, LIQUIDS | SOLIDS)
    solid = shares(volumes, SOLIDS)
    loading = sum(volumes[name] for name in SOLIDS) / sum(volumes.values())
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    # Quartz and alumina hold some of the amine on their surfaces.
    held = total(grams, {"quartz": 4e-6, "alumina": 1.1e-5})
    ratio = (sum(amine.values()) - held) / sum(epoxy.values())
    fast, rubber = shares(amine, AMINES)["IPDA"], 0.31 * liquid["core_shell"]

    # Refutas's blending number, then Chong's suspension. Fine grains fill the spheres' gaps.
    number = total(liquid, {name: np.log(np.log(v + 0.8)) for name, v in MPA_S.items()})
    binder = 1.35 * np.exp(np.exp(number))
    packing = total(solid, by_solid(0.57, 0.655, 0.54, 0.37))
    packing += solid["alumina"] * (0.34 * solid["fused_silica"] + 0.13 * solid["quartz"])
    packing -= 0.22 * solid["wollastonite"] * solid["fused_silica"] + 0.25 * rubber
    crowding = np.minimum(loading / packing, 0.995)
    flocs = 1 + 2.4 * solid["alumina"] * loading * np.exp(-liquid["D-400"] / 0.09)
    viscosity = binder * (1 + 0.85 * crowding / (1 - crowding)) ** 2 * flocs

    rate = (fast / 88 + (1 - fast) / 520) * ratio**0.7 * (1 - 1.5 * liquid["alkyl_ether"])
    rate *= 1 + 0.35 * liquid["DGEBF"] + loading * total(solid, by_solid(0.2, 0, 0.9, 0.5))
    pot_life = (1 + 0.55 * loading) / rate * (1 - 0.45 * crowding**4)

    # Stiff segments raise Tg, and chain ends lower it, until the network freezes in the oven.
    network = 44 + 78 * fast + 30 * fast**3 - 26 * liquid["DGEBF"] - 8 * liquid["core_shell"]
    network -= 265 * liquid["alkyl_ether"] * (0.55 + 0.55 * fast)
    network -= 150 * (np.hypot(ratio - 1.02, 0.06) - 0.06) * np.where(ratio < 1.02, 1, 0.6)
    tg = lesser(network, 0.93 * cure_c + 33, 14) - 5 * solid["alumina"] * loading

    # A thin, slow mix lets coarse grains sink, and a thick one keeps its air.
    settling = onset(-np.log(viscosity), -np.log(3500), 0.8) * (1 - 0.7 * solid["alumina"])
    air = 0.05 * onset(np.log(viscosity), np.log(40000), 1.0)
    reach = total(solid, by_solid(2.75, 1.5, 2.95, 2.2)) + 0.9 * solid["alumina"] * solid["quartz"]
    k = 0.205 * (1 - 0.5 * rubber) * (1 + reach * loading / (1 - 0.42 * crowding)) ** 1.42
    k *= (1 - 2.2 * air) * (1 - 0.09 * settling)

    matrix = 61 + 24 * (1 - fast) + 70 * liquid["alkyl_ether"] + 95 * rubber
    restraint = 1 - loading * total(solid, by_solid(0.22, 0.14, 0.27, 0.75))
    expansion = matrix * (1 - loading) * restraint
    expansion += loading * total(solid, by_solid(13, 0.8, 7, 6.8)) + 3.5 * settling

    toughness = 0.62 + 0.85 * np.tanh(rubber / 0.055) + 0.45 * (1 - fast)
    toughness += loading * total(solid, by_solid(0.5, 0.25, 0.3, 2.4))
    toughness *= (1 - 5 * air) * (1 - 0.25 * onset(network - tg, 22, 10))
    strain = np.maximum(expansion - 12, 4) * (lesser(tg, cure_c + 15, 10) + 55)
    cycling = 1 + np.log(2900 * toughness / strain)
    return {
        **{"viscosity": viscosity, "pot_life": pot_life, "tg": tg, "k": k},
        **{"expansion": expansion, "cycling": cycling, "paste": viscosity > 250_000},
    }
