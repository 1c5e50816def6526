"""The built-in model and its fit."""

import json
import subprocess
import sys
from importlib.resources import files

import numpy as np
import pytest

from campaign.plugin.protocols import Reactant
from campaign_tg.blends import FEATURES, Blends
from campaign_tg.declarations import TG_PRIOR
from campaign_tg.ensemble.rows import Rows
from campaign_tg.prior.fit import fit, papers_with
from campaign_tg.prior.model import EpoxyTgPrior, paper_code
from campaign_tg.tables.reading import read_results

from .molecules import BDDGE, DDS, DETA, DGEBA, DGEBA_RESPELT, HHPA, IPDA

D_400 = "CC(N)COCC(C)OCC(C)OCC(C)OCC(C)OCC(C)OCC(C)N"


def resin(smiles=DGEBA, weight=187.0):
    """Return a resin, by default a liquid DGEBA."""
    return Reactant(smiles, "resin", weight)


def hardener(smiles, weight=None):
    """Return a hardener, by default with its structure's equivalent weight."""
    return Reactant(smiles, "hardener", weight)


def predict(reactants, *equivalents):
    """Return the built-in model's estimate for each list of equivalents."""
    return EpoxyTgPrior().predict(reactants, np.array(equivalents, dtype=float))


@pytest.fixture(scope="module")
def literature(shared_data):
    """The published formulations behind the built-in model."""
    return read_results(shared_data / "campaigns" / "epoxy_literature.csv").results


def test_common_hardeners_come_in_their_known_order_and_range():
    # The ranges usually quoted for a liquid DGEBA resin, fully cured.
    usual_c = {D_400: (40, 60), DETA: (105, 135), IPDA: (140, 165), DDS: (180, 225)}
    found = predict([resin(), *map(hardener, usual_c)], *np.c_[np.ones(4), np.eye(4)])
    assert list(found.mean) == sorted(found.mean)
    for mean_c, (low_c, high_c) in zip(found.mean, usual_c.values(), strict=True):
        assert low_c - 15 < mean_c < high_c + 15
    assert (found.sd_within < found.sd).all()


def test_tg_peaks_at_stoichiometry_and_is_less_sure_away_from_it():
    found = predict([resin(), hardener(IPDA)], *([1, index] for index in (0.6, 0.8, 1, 1.4, 2)))
    assert list(np.sign(np.diff(found.mean))) == [1, 1, -1, -1]
    assert found.mean[2] - max(found.mean[0], found.mean[4]) > 25
    assert list(np.sign(np.diff(found.sd))) == [-1, -1, 1, 1]


def test_a_diluent_or_a_heavier_resin_lowers_tg():
    reactants = [resin(), resin(BDDGE, 130), resin(DGEBA, 500), hardener(DDS)]
    neat, some, more, solid = predict(
        reactants, [1, 0, 0, 1], [0.8, 0.2, 0, 1], [0.5, 0.5, 0, 1], [0, 0, 1, 1]
    ).mean
    assert neat > some > more and neat > solid + 15


def test_scale_spelling_splitting_and_bystanders_change_nothing():
    plain = predict([resin(), hardener(IPDA)], [1, 0.9])
    reactants = [hardener(IPDA), resin(DGEBA_RESPELT), resin(), Reactant("OCCO", "polyol", 31)]
    other = predict(reactants, [9, 3, 7, 0])
    assert (*other.mean, *other.sd) == pytest.approx((*plain.mean, *plain.sd))


def test_an_unusual_molecule_widens_the_interval():
    unusual = hardener("Nc1ccc(-c2nnc(-c3ccc(N)cc3)s2)cc1")
    found = predict([resin(), hardener(DDS), unusual], [1, 1, 0], [1, 0, 1])
    assert found.sd[1] > 1.15 * found.sd[0]


@pytest.mark.parametrize(
    ("reactant", "reason"),
    [
        (Reactant("OCCCCO", "polyol", 45), "not polyurethanes"),
        (resin("O=C=NCCCCCCN=C=O"), "no epoxy group"),
        (hardener("O=C=NCCCCCCN=C=O"), "no cure by isocyanate"),
        (hardener("NCCC[Sn](C)(C)CCCN"), "no molecule with Sn"),
        (hardener("NN=NN=NN=NN=NN"), "nothing like"),
        (hardener("NCCCC(=O)O.Cl"), "a salt"),
        (hardener("C1CC"), "not a valid SMILES"),
    ],
)
def test_other_chemistry_is_declined_and_spoils_only_its_own_rows(reactant, reason):
    assert reason in EpoxyTgPrior().declines(reactant)
    found = predict([resin(), hardener(IPDA), reactant], [1, 1, 0], [1, 1, 0.1])
    assert np.isnan([found.mean, found.sd, found.sd_within]).tolist() == [[False, True]] * 3


def test_what_cannot_cure_has_no_tg_but_a_catalyst_cures():
    reactants = [resin(), hardener(IPDA), hardener("CCc1ncc(C)[nH]1")]
    rows = [0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 0.2, 0], [1, 9, 0], [1, 0, 0.7]
    assert np.isnan(predict(reactants, *rows).mean).tolist() == [True] * 5 + [False]
    assert EpoxyTgPrior().predict(reactants, np.empty((0, 3))).mean.shape == (0,)


@pytest.mark.parametrize(
    ("agent", "index", "junctions", "grams"),
    [
        # Per epoxy group of 187 g. A diamine's two nitrogens are junctions, for four hydrogens.
        (hardener(IPDA, 42.6), 1.0, 0.5, 229.6),
        # With twice the amine, each diamine only lengthens a chain.
        (hardener(IPDA, 42.6), 2.0, 0.0, 272.2),
        # An anhydride makes each epoxy group a junction.
        (hardener(HHPA, 154.2), 1.0, 1.0, 341.2),
    ],
)
def test_crosslinks_match_a_count_on_paper(agent, index, junctions, grams):
    z = Blends([resin(), agent], np.array([[1, index]])).features()[0]
    centre, spread = FEATURES["crosslinks per kg"]
    found = centre + spread * z[list(FEATURES).index("crosslinks per kg")]
    assert found == pytest.approx(1000 * junctions / grams, abs=1e-6)


def test_it_is_light_once_its_molecules_are_cached():
    predict([resin(), hardener(IPDA)], [1, 1])
    module, name = TG_PRIOR.target.split(":")
    script = f"""
import sys, numpy
from campaign.plugin.protocols import Reactant
from {module} import {name}
pair = [Reactant({DGEBA!r}, "resin", 187), Reactant({IPDA!r}, "hardener", None)]
assert {name}().predict(pair, numpy.ones((1, 2))).mean > 100
assert not {{"rdkit", "mordred", "torch", "sklearn"}} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_what_ships_is_small_credited_and_holds_no_molecule():
    folder = files("campaign_tg.prior")
    text = (folder / "coefficients.json").read_text(encoding="ascii")
    assert len(text) < 80_000 and "CO2" not in text
    assert len(json.loads(text)["features"]) == len(FEATURES)
    assert "BSD 3-Clause" in (folder / "NOTICE").read_text(encoding="utf-8")
    assert paper_code("https://doi.org/10.1000/AB(1)") == paper_code("10.1000/ab（1）")


def test_the_script_gives_the_coefficients_that_ship(literature):
    rows = Rows.of([result.mixture for result in literature], with_descriptors=False)
    shipped, again = (
        prior.predict(rows.reactants, rows.equivalents).mean
        for prior in (EpoxyTgPrior(), fit(literature))
    )
    assert np.nanmean(abs(shipped - again)) < 1.5  # k-means may differ between versions


def test_papers_left_out_are_predicted_within_honest_intervals(literature):
    left_out = set(sorted({result.source for result in literature})[::3])
    known = [result for result in literature if result.source not in left_out]
    hidden = [result for result in literature if result.source in left_out]
    rows = Rows.of([result.mixture for result in hidden], with_descriptors=False)
    found = fit(known).predict(rows.reactants, rows.equivalents)
    answered = np.isfinite(found.mean)
    tg_c = np.array([result.tg_c for result in hidden])[answered]
    errors_k = abs(found.mean[answered] - tg_c)
    assert answered.mean() > 0.95
    assert errors_k.mean() < 0.7 * abs(tg_c - np.mean([result.tg_c for result in known])).mean()
    assert 0.90 <= np.mean(errors_k <= 1.96 * found.sd[answered]) <= 0.99


def test_the_papers_of_a_pair_can_be_left_out(literature):
    papers = papers_with(literature, [(DGEBA, DDS)])
    others = [result for result in literature if result.source not in papers]
    assert len(papers) > 5
    assert not any({DGEBA, DDS} <= set(result.mixture.molecules) for result in others)
