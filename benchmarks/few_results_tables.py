"""Real tables as small campaigns, each with the data-sheet values that a chemist would have.

A case is a campaign file, its runs' inputs and their measured values. Handbook values are typical
of such materials, and are from no one maker.
"""

from collections import defaultdict
from zlib import crc32

import numpy as np
import pandas as pd

from campaign_tg.blends import equivalent_weight, profile_of
from campaign_tg.tables.reading import read_results

HOMOPOLYMER_TG = {"HA": 17, "IA": -54, "NVP": 150, "AA": 106, "HEAA": 98, "IBOA": 94, "IDA": -60}
"""°C, typical. The grade of the PEGDA is not stated, so it has none."""
FILLERS = {"BN": (2.2, 300), "alumina": (3.95, 30)}
"""Typical density and conductivity."""
STANDARD_RESIN_MPA_S, RESIN_DENSITY = 12_500, 1.17
FEWEST_IN_PAPER, MOST_IN_PAPER = 6, 20


def case(materials, parts, outcome, inputs, y, *, is_log, **space):
    name = next(iter(outcome))
    file = {"materials": materials, "space": {"kind": "formulation", "parts": parts, **space}}
    file |= {"outcomes": outcome, "goal": {name: "max"}, "bench": {"balance_g": 0.001}}
    return {"file": file, "inputs": inputs, "y": list(map(float, y)), "is_log": is_log}


def two_liquids(first, second, shares, y, **resin):
    materials = {"a": {"viscosity": first, **resin}, "b": {"viscosity": second}}
    inputs = [{"a": each, "b": 1 - each} for each in shares]
    outcome = {"viscosity": {"unit": "mPa·s"}}
    return case(materials, {"blend": {"of": ["a", "b"]}}, outcome, inputs, y, is_log=True)


def small_molecules(data, count=40):
    table = pd.read_csv(data / "laws" / "viscosity_binary.csv")
    series = [g for _, g in table.groupby(["smiles_1", "smiles_2", "temperature_k"]) if len(g) > 8]
    for i in np.random.default_rng(0).choice(len(series), count, replace=False):
        each = series[i]
        ends = float(each.viscosity_1_mpas.iloc[0]), float(each.viscosity_2_mpas.iloc[0])
        yield two_liquids(*ends, each.mass_share_1, each.measured_mpas)


def thinned_resins(data):
    table = pd.read_csv(data / "laws" / "viscosity_epoxy.csv")
    for row in table.fillna({"viscosity_1_mpas": STANDARD_RESIN_MPA_S}).itertuples():
        share = row.mass_1 / (row.mass_1 + row.mass_2)
        yield two_liquids(
            row.viscosity_1_mpas, row.viscosity_2_mpas, [share], [row.measured_mpas], eew=187
        )


def conductivities(data):
    table = pd.read_csv(data / "laws" / "conductivity.csv").dropna(subset="shape")
    table["study"] = table.series.str.replace(r"(2018)_.*", r"\1", regex=True)
    for _, study in table.groupby("study"):
        materials, inputs = {"matrix": {"density": RESIN_DENSITY}}, []
        grades = list(dict.fromkeys(zip(study.filler, study.size_um.fillna(0), strict=True)))
        for row in study.fillna({"size_um": 0}).itertuples():
            density, k = FILLERS["alumina" if "alumina" in row.filler else "BN"]
            name = f"grade{grades.index((row.filler, row.size_um))}"
            materials[name] = {"density": density, "conductivity": k, "shape": row.shape}
            materials[name] |= {"particle_um": row.size_um} if row.size_um else {}
            grams = row.loading * density
            grams *= 100 / (grams + (100 - row.loading) * RESIN_DENSITY)
            grams = row.loading if row.loading_unit == "wt%" else grams
            inputs.append({"filler": name, "filler_wt_percent": grams})
        most = max(each["filler_wt_percent"] for each in inputs)
        filler = {"choose": list(materials)[1:], "wt_percent": {"min": most / 10, "max": most}}
        outcome = {"conductivity": {"unit": "W/(m·K)"}}
        parts = {"resin": {"of": ["matrix"]}, "filler": filler}
        yield case(materials, parts, outcome, inputs, study.measured_w_mk, is_log=True)


def cures(data):
    """A system's highest Tg is its data sheet's, and its other cures are predicted."""
    for _, system in pd.read_csv(data / "laws" / "tg_after_cure.csv").groupby("system"):
        materials = {"resin": {"eew": 187}, "hardener": {"ahew": 50, "tg": system.tg_c.max()}}
        parts = {
            "A": {"of": ["resin"]},
            "B": {"of": ["hardener"], "index": {"min": 0.99, "max": 1.01}},
        }
        for row in system[system.tg_c < system.tg_c.max()].itertuples():
            steps = [step.split() for step in row.schedule.split(";")]
            cure = [{"c": float(c), "h": float(t) * {"h": 1, "d": 24}[u]} for c, _, t, u in steps]
            yield case(
                materials, parts, {"tg": {}}, [{"B_index": 1}], [row.tg_c], is_log=False, cure=cure
            )


def _monomers(table, names, outcome, column, is_log):
    table = table[table[column].notna()]
    shares = table[names].div(table[names].sum(axis=1), axis=0).to_dict("records")
    materials = {n: {"tg": HOMOPOLYMER_TG[n]} if n in HOMOPOLYMER_TG else {} for n in names}
    return case(materials, {"blend": {"of": names}}, outcome, shares, table[column], is_log=is_log)


def acrylate_modulus(data):
    table = pd.read_csv(data / "campaigns" / "acrylate_thermoset.csv")
    outcome = {"modulus": {"unit": "MPa"}}
    yield _monomers(table[table.modulus > 0], ["IDA", "IBOA", "PEGDA"], outcome, "modulus", True)


def acrylate_tg(data):
    table = pd.read_csv(data / "campaigns" / "acrylate_printability.csv")
    yield _monomers(table, list(table.columns[1:7]), {"tg": {}}, "tg_C", False)


def _with_standard_partner(results):
    """By reactant, its Tgs with the commonest partner near stoichiometry, each with its paper."""
    pairs = [
        (r, *r.mixture.components)
        for r in results
        if len(r.mixture.components) == 2 and 0.8 < r.mixture.components[1].equivalents < 1.2
    ]
    smiles = pd.DataFrame([[c.reactant.smiles for c in each[1:]] for each in pairs])
    resin, hardener = smiles.mode().iloc[0]
    found = defaultdict(list)
    for result, one, other in pairs:
        for own, partner, standard in ((one, other, hardener), (other, one, resin)):
            if partner.reactant.smiles == standard:
                found[own.reactant.smiles].append((result.source, result.tg_c))
    return found


def _weight_key(reactant):
    groups = profile_of(reactant.smiles, reactant.role).groups
    return (
        "eew" if reactant.role == "resin" else "anhydride_ew" if "anhydride" in groups else "ahew"
    )


def _paper(results, sheet_of):
    reactants = list(dict.fromkeys(c.reactant for r in results for c in r.mixture.components))
    names = {each: f"{each.role}{i}" for i, each in enumerate(reactants)}
    materials = {n: {_weight_key(r): equivalent_weight(r), **sheet_of(r)} for r, n in names.items()}
    roles = {
        role: [n for r, n in names.items() if r.role == role] for role in ("resin", "hardener")
    }
    inputs = []
    for components in (each.mixture.components for each in results):
        grams = {
            names[c.reactant]: c.equivalents * equivalent_weight(c.reactant) for c in components
        }
        run = {"B_index": sum(c.equivalents for c in components if c.reactant.role == "hardener")}
        for listed in roles.values():
            run |= {n: grams.get(n, 0) / sum(grams.get(m, 0) for m in listed) for n in listed}
        inputs.append(run)
    indices = [each["B_index"] for each in inputs]
    index = {"min": 0.95 * min(indices), "max": 1.05 * max(indices)}
    parts = {"A": {"of": roles["resin"]}, "B": {"of": roles["hardener"], "index": index}}
    return case(materials, parts, {"tg": {}}, inputs, [r.tg_c for r in results], is_log=False)


def papers(data):
    """All the published epoxies, and by paper those that can be a campaign of their own."""
    results = read_results(data / "campaigns" / "epoxy_literature.csv").results
    by_paper = defaultdict(list)
    for each in results:
        components = each.mixture.components
        index = sum(c.equivalents for c in components if c.reactant.role == "hardener")
        if 0.3 < index < 3 and all(
            profile_of(c.reactant.smiles, c.reactant.role).countable for c in components
        ):
            by_paper[each.source].append(each)
    return results, {
        p: r for p, r in by_paper.items() if FEWEST_IN_PAPER <= len(r) <= MOST_IN_PAPER
    }


def epoxies_by_data_sheet(data, *, tuning):
    """A material's `tg` is the median of the other papers', where they have any."""
    results, by_paper = papers(data)
    published = _with_standard_partner(results)
    for paper, own in by_paper.items():

        def sheet_of(reactant, paper=paper):
            others = [tg for source, tg in published[reactant.smiles] if source != paper]
            return {"tg": float(np.median(others))} if others else {}

        found = _paper(own, sheet_of)
        has_sheets = any("tg" in each for each in found["file"]["materials"].values())
        if has_sheets and (crc32(paper.encode()) % 2 == 0) == tuning:
            yield found


def epoxies_by_structure(data):
    for own in papers(data)[1].values():
        yield _paper(own, lambda reactant: {"smiles": reactant.smiles})
