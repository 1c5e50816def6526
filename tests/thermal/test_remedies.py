"""Notes and errors keep their options as values, all the way to the user."""

import pytest
from scipy.stats import norm

from campaign.plugin import CampaignError, Remedy
from campaign_thermal.dsc import view
from campaign_thermal.dsc.analysis import analyse
from campaign_thermal.dsc.measure import measure
from campaign_thermal.kinetics.findings import analyze_kinetics
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.readers import read_run

from .exports import DSC_HEADER, partly_cured, scan, table, write


def test_a_candidate_keeps_its_window_in_the_document_and_in_a_refusal():
    rows = scan(lambda c: -0.12 * norm.cdf(c, 120, 8))
    path = write(table(DSC_HEADER, rows, above=["Sample mass: 10 mg", "Exotherm: up"]))
    (section,) = view.as_document([(analyse(read_run(path, "dsc")), None)]).sections
    assert section.blocks[-2].remedies == (Remedy("window", "104..134"),)
    with pytest.raises(CampaignError) as refusal:
        measure([path], ["dsc_midpoint"], {})
    assert refusal.value.remedy == Remedy("window", "104..134")


def test_the_warnings_of_kinetics_keep_their_remedies():
    path = write(table(DSC_HEADER, partly_cured(), above=["Sample mass: 10 mg"]))
    notes = analyze_kinetics(KineticsInputs([path])).cautions
    assert [each.field for note in notes for each in note.remedies] == ["ea", "exotherm"]


@pytest.mark.parametrize(
    ("option", "value"),
    [("window", "9"), ("limits", "9..1"), ("total-heat", "0"), ("mass", "1e9"), ("unit", "s")],
)
def test_the_terminal_names_the_option_at_fault(cli, option, value):
    path = write(table(DSC_HEADER, partly_cured(50)))
    assert f"--{option}:" in cli("analyze", "dsc", path, f"--{option}", value, code=2).text
