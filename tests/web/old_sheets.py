"""Spreadsheets as labs keep them. Their results are simulated."""

import numpy as np

EEW = {"Epikote 828": 187, "Novolac": 175, "BDDGE": 130}
AHEW = {"IPDA": 42.6, "Jeffamine D-230": 60}
MATERIALS = ["Epikote 828", "Novolac", "BDDGE", "CSR", "IPDA", "Jeffamine D-230"]


def true_index(masses):
    hydrogens, epoxies = (
        sum(masses.get(n, 0) / w for n, w in each.items()) for each in (AHEW, EEW)
    )
    return hydrogens / epoxies


def recipes(count=15, seed=0):
    """Adhesives in phr, by sample name, at indices of 0.9 to 1.1."""
    rng, found = np.random.default_rng(seed), {}
    for i in range(count):
        novolac, diluent, share = rng.integers(0, 31), rng.integers(0, 16), rng.uniform(0.2, 0.9)
        amounts = [100 - novolac - diluent, novolac, diluent, 5 * (i % 4), share, 1 - share]
        masses = dict(zip(MATERIALS, map(float, amounts), strict=True))
        scale = rng.uniform(0.9, 1.1) / true_index(masses)
        found[f"AD-{i + 1:02}"] = masses | {name: round(scale * masses[name], 1) for name in AHEW}
    return found


def shear_specimens(masses):
    return [round(14 + 0.4 * masses["CSR"] + 0.1 * masses["BDDGE"] + d, 1) for d in (-0.5, 0, 0.8)]


def adhesives(unit="", in_columns=False):
    """The recipes as CSV, in phr with no unit; or in "g" or "%" with that in each header."""
    header = ["Sample", "Date", *(f"{name} ({unit})" if unit else name for name in MATERIALS)]
    header += ["Total", "Stoichiometry", "Cure (°C)", "Viscosity (mPa·s)", "Tg (°C)"]
    rows = [[*header, *(f"Lap shear {i} (MPa)" for i in (1, 2, 3)), "Mean", "Operator", "Notes"]]
    for i, (name, masses) in enumerate(recipes().items()):
        scale = {"": 1, "g": 0.4, "%": 100 / sum(masses.values())}[unit]
        amounts = [round(scale * mass, 3) for mass in masses.values()]
        shear, cure = shear_specimens(masses), 80 + 20 * (i % 3)
        tg = 150 - 2 * masses["BDDGE"] - 2 * masses["Jeffamine D-230"] + 0.1 * cure
        rows.append([name, f"{i + 10}/03/2024", *amounts, round(sum(amounts), 1)])
        rows[-1] += [round(true_index(masses), 2), cure, 3000 - 150 * masses["BDDGE"], round(tg, 1)]
        rows[-1] += [*shear, round(sum(shear) / 3, 1), "AK", "" if i else "cloudy"]
    lines = zip(*rows, strict=True) if in_columns else rows
    return "\n".join(
        ["Adhesive trials 2024", *(",".join(map(str, each)) for each in lines)]
    ).encode()
