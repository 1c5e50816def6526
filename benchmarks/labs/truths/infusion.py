"""The truth of the simulated infusion resin."""

import numpy as np

from .sums import onset, per, shares, total

NOISE = {
    "viscosity": (0, 0.04),
    "gel_time": (0, 0.06),
    "tg": (1.5, 0),
    "modulus": (0, 0.02),
    "elongation": (0, 0.08),
    "surface": (0.12, 0),
}
EPOXIES = {"DGEBA": 187.5, "DGEBF": 166, "novolac": 179, "BDDGE": 136, "cresyl_ether": 187}
AMINES = {"D-230": 61.5, "IPDA": 43, "AEP": 45}
MPA_S = {
    **{"DGEBA": 11400, "DGEBF": 2900, "novolac": 47000, "BDDGE": 19, "cresyl_ether": 9.5},
    **{"D-230": 10.5, "IPDA": 24, "AEP": 17, "DMP-30": 260},
}
STEPS = 40


def cured(network, rate, cure_c, cure_h):
    """Conversion and Tg after a night at room temperature and the cure, which stalls in a glass."""

    def tg_at(conversion):
        return -42 + (network + 42) * (0.42 * conversion + 0.58 * conversion**3.2)

    conversion = 0.6 + 0 * network
    speed = 75 * rate**0.8 * np.exp(5200 * (1 / 333 - 1 / (cure_c + 273)))
    for _ in range(STEPS):
        mobility = onset(cure_c + 13 - tg_at(conversion), 0, 9)
        step = speed * mobility * (1 - conversion) ** 0.5 * cure_h / STEPS
        conversion = conversion + (1 - conversion) * step / (1 + 2 * step)
    return conversion, tg_at(conversion)


def truth(grams, settings):
    mass, cure_c = shares(grams, MPA_S), settings["cure_c"]
    epoxy, amine = per(grams, EPOXIES), per(grams, AMINES)
    ratio, of = sum(amine.values()) / sum(epoxy.values()), shares(amine, AMINES)
    dose = 100 * mass["DMP-30"]

    # A power mean. The mix has begun to react by the time that it is measured.
    rate = total(of, {"D-230": 1 / 390, "IPDA": 1 / 135, "AEP": 1 / 31}) * ratio**0.8
    rate *= 1 + 0.7 * mass["novolac"] + 0.2 * mass["DGEBF"] - 1.1 * mass["BDDGE"]
    rate *= 1 + (0.3 + 0.75 * of["D-230"]) * dose / (1 + 0.22 * dose)
    viscosity = total(mass, {name: v**-0.11 for name, v in MPA_S.items()}) ** (-1 / 0.11)
    viscosity *= 1.12 + 9 * rate
    gel_time = (1 + 1.4 * mass["cresyl_ether"]) / (rate * (1 + 11 * rate))

    # The accelerator joins spare epoxy groups to each other, so it moves the best ratio.
    best = 1.0 - 0.15 * np.tanh(dose / 2) * onset(cure_c, 62, 18)
    network = total(of, {"D-230": 87, "IPDA": 151, "AEP": 113}) - 19 * of["D-230"] * of["IPDA"]
    losses = {"DGEBF": 0.055, "novolac": -0.075, "BDDGE": 0.5, "cresyl_ether": 0.68}
    network = (network + 273) * (1 - total(mass, losses)) - 273
    network -= 135 * (np.hypot(ratio - best, 0.07) - 0.07) + 0.9 * dose**1.4
    conversion, tg = cured(network, rate, cure_c, settings["cure_h"])

    # Small aromatic molecules, and a cure that stops short, stiffen the glass and embrittle it.
    modulus = total(of, {"D-230": 2.95, "IPDA": 2.88, "AEP": 2.62})
    modulus += total(mass, {"DGEBF": 0.42, "novolac": 0.5, "BDDGE": -1.3, "cresyl_ether": 2.1})
    modulus += 1.7 * (1 - conversion) + 0.55 * (best - ratio)
    modulus *= 1 - 0.3 * onset(-tg, -48, 12)
    elongation = total(of, {"D-230": 7.6, "IPDA": 4.9, "AEP": 8.2})
    elongation *= np.exp(total(mass, {"BDDGE": 1.9, "novolac": -1.5, "cresyl_ether": -1.1}))
    elongation *= (0.3 + 0.7 * onset(conversion, 0.885, 0.06)) * (1 + 0.9 * (ratio - best))

    # Free amine meets the air's water and carbon dioxide for as long as the resin is liquid.
    exposed = total(of, {"D-230": 0.45, "IPDA": 1.0, "AEP": 2.3}) * ratio**3
    exposed *= (gel_time / 120) ** 0.45 * (1 + 2.6 * mass["BDDGE"]) / (1 + 0.3 * dose)
    surface = 2 - 1.6 * np.log(exposed / 0.62)
    return {
        **{"viscosity": viscosity, "gel_time": gel_time, "tg": tg, "modulus": modulus},
        **{"elongation": elongation, "surface": surface, "paste": np.zeros_like(tg, bool)},
    }
