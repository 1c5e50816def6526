"""The ensemble on a campaign's results, and as a campaign's model."""

from pathlib import Path

import pytest

from campaign import Campaign

from .molecules import MEASURED, UNMEASURED, simulated_tg_c
from .tables import table_to_import, write_pairs_campaign


def test_a_campaigns_results_are_analysed_on_the_labs_scale(cli):
    write_pairs_campaign({"unit": "K"}, off_the_shelf="DGEBF")
    own = MEASURED[:12:2]
    cli("import", table_to_import(own, shift_k=273.15), "-c", "lab")
    cli(
        "import",
        table_to_import(MEASURED, 273.15 - 30, by_smiles=True),
        "--source",
        "book",
        "-c",
        "lab",
    )
    found = cli("-c", "lab", "analyze", "tg-ensemble", "--repeats", 1, "--json").json
    assert found == cli("analyze", "tg-ensemble", "lab", "--repeats", 1, "--json").json
    assert found["source_offsets_k"] == {"book": pytest.approx(-30, abs=6)}
    by_pair = {(p["resin"], p["hardener"]): p for p in found["predictions"]}
    shelf = {pair for pair in MEASURED + UNMEASURED if pair[0] != "DGEBF"}
    assert set(by_pair) == shelf - set(own)
    for pair in shelf & set(MEASURED) - set(own):  # measured by the book alone, 30 K lower
        assert by_pair[pair]["tg_c"] == pytest.approx(simulated_tg_c(*pair), abs=10)


def test_a_campaign_with_few_results_or_none_leans_on_the_prior(cli):
    write_pairs_campaign({"unit": "°C"})
    before = cli("analyze", "tg-ensemble", "--json").json["predictions"]
    assert [p["case"] for p in before] == ["prior"] * 25
    lines = [f"{p['resin']},{p['hardener']},{p['tg_c'] - 30}" for p in before[:2]]
    Path("t.csv").write_text("\n".join(["resin,hardener,tg", *lines]), encoding="utf-8")
    cli("import", "t.csv", "-c", "lab")
    after = cli("analyze", "tg-ensemble", "--json").json["predictions"]
    # DGEBA with a third amine, in a lab that read the first two 30 K low.
    assert -35 < after[0]["tg_c"] - before[2]["tg_c"] < -15
    assert "and this has 2" in cli("analyze", "tg-ensemble", "--method", "paper", code=2).text


def test_the_ensemble_leads_a_campaign_to_the_best_pair(cli):
    write_pairs_campaign({"unit": "°C", "model": "tg_ensemble"})
    cli("import", table_to_import(MEASURED), "-c", "lab")
    (run,) = Campaign.open("lab.yaml").next()
    assert run.inputs == {"resin": "TGPAP", "hardener": "DDS"}
    assert "tg_ensemble" in Path("lab.ledger.json").read_text(encoding="utf-8").splitlines()[-2]
