"""The public measurements, against values worked out apart from this code."""

import pytest


def test_epoxy(cli, instruments):
    result = cli(
        "analyze", "kinetics", *instruments.glob("dsc-cure-epoxy-mettler/*"), "--json"
    ).json
    assert result["kissinger_kj_mol"] == pytest.approx(54.8, rel=0.03)
    (half,) = [point for point in result["isoconversional"]["friedman"] if point["alpha"] == 0.5]
    assert half["ea_kj_mol"] == pytest.approx(57.9, rel=0.03)
    runs = result["runs"]
    assert [run["peak_c"] for run in runs] == pytest.approx(
        [117.2, 132.7, 154, 162.4, 202.1], abs=1
    )
    assert [r["enthalpy_j_g"] for r in runs] == pytest.approx([392, 405, 361, 392, 607], rel=0.03)
    assert min(run["r2_conversion"] for run in runs) >= 0.995
    (odd,) = [warning for warning in result["warnings"] if "enthalpy" in warning]
    assert "30deg" in odd
    assert result["model"]["adequate"]


def test_one_step_cannot_describe_the_moulding_compound(cli, instruments):
    result = cli("analyze", "kinetics", *instruments.glob("dsc-cure-smc-ta/*Cpm*"), "--json").json
    assert result["kissinger_kj_mol"] == pytest.approx(114.6, rel=0.03)
    assert result["warnings"][0].startswith("One step cannot describe")
    assert not result["model"]["adequate"]
    assert result["prediction"] == "model-free"


def test_ramps_with_scattered_peaks_are_one_resin(cli, instruments):
    result = cli("analyze", "kinetics", *instruments.glob("made-up/13_*"), "--json").json
    assert result["ea_kj_mol"] == pytest.approx(110, rel=0.1)
    assert (len(result["runs"]), result["excluded"]) == (4, [])


def test_holds_with_a_faint_tail_are_kept(cli, instruments):
    """The files' heat flow, integrated over their baseline of zero, gives 176 to 180 J/g."""
    result = cli("analyze", "kinetics", *instruments.glob("made-up/16_*"), "--json").json
    assert [run["enthalpy_j_g"] for run in result["runs"]] == pytest.approx([178] * 3, rel=0.1)
    assert result["excluded"] == []


def test_a_steep_model_says_when_it_extrapolates(cli, instruments):
    model = instruments / "made-up/14_two_energy_model.json"
    for hold_c, is_outside in ((95, True), (150, False), (195, True)):
        found = cli("analyze", "cure-cycle", model, "--schedule", f"1 h at {hold_c} °C", "--json")
        assert ("extrapolates" in " ".join(found.json["warnings"])) == is_outside


def test_isotherms(cli, instruments):
    result = cli("analyze", "kinetics", *instruments.glob("dsc-isothermal-pyris/*"), "--json").json
    assert result["ea_kj_mol"] == pytest.approx(61, rel=0.1)
    peaks_s = [run["peak_s"] for run in result["runs"]]
    assert peaks_s[0] > peaks_s[1] > peaks_s[2] > 120  # none is the start-up spike


def test_published_kamal_parameters(cli, instruments):
    result = cli("analyze", "kinetics", *instruments.glob("kamal-simulated/*"), "--json").json
    names = ("a1_per_s", "e1_kj_mol", "a2_per_s", "e2_kj_mol", "m", "n")
    published = (1.666e8, 80, 1.666e13, 120, 1, 0.7)
    assert [result["model"][name] for name in names] == pytest.approx(published, rel=0.01)
    assert result["runs"][-1]["heating_rate_k_min"] == pytest.approx(26.67, abs=0.01)


def test_tg_against_cure(cli, instruments):
    result = cli("analyze", "tg-cure", instruments / "tg-against-cure/tidy.csv", "--json").json
    assert result["lambda"] == pytest.approx(0.517, abs=0.03)
    assert (result["tg0_c"], result["tg_inf_c"]) == pytest.approx((-54.58, 88.85), abs=0.01)


def test_hydrogel_crossovers(cli, instruments):
    results = cli("analyze", "gel", instruments / "rheometer/rheocompass_gelation.csv", "--json")
    reference = [13, 13, 13, 41.1, 41.5, 43.4, 15.4, 15.5, 15.6, 95.9, 95.7, 89.6]
    assert [each["crossover_s"] for each in results.json["results"]] == pytest.approx(
        reference, abs=1
    )


@pytest.mark.parametrize("name", ["photorheology.csv", "trios_multi_technique.txt"])
def test_no_gel_point_is_invented(cli, instruments, name):
    for each in cli("analyze", "gel", instruments / "rheometer" / name, "--json").json["results"]:
        assert (each["crossover_s"], each["winter_chambon_s"], each["viscosity_s"]) == (None,) * 3
