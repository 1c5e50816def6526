"""An error's field and remedies are values, which the command line words as options."""

import pickle

import pytest

from campaign.errors import CampaignError
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from tests.lab import example


def test_an_error_keeps_its_pieces_between_processes():
    hint = Message(Remedy("alike", "same"), ", or widen it ", IN_CAMPAIGN_FILE, ".")
    error = pickle.loads(pickle.dumps(CampaignError("It is odd.", hint, "a.csv", "tg")))
    assert str(error) == "a.csv: It is odd. Add --alike same, or widen it in the campaign file."
    assert (error.field, error.remedy) == ("tg", Remedy("alike", "same"))
    assert IN_CAMPAIGN_FILE in error.message.pieces


@pytest.mark.parametrize(
    ("cause", "field", "printed"),
    [
        ("It is odd.", "batch-g", "Error: --batch-g: It is odd."),
        ("It is odd.", "DGEBA", "Error: It is odd."),
        (Message(Field("batch-g"), " is odd."), "batch-g", "Error: --batch-g is odd."),
    ],
)
def test_the_option_at_fault_is_named_once(cli, monkeypatch, cause, field, printed):
    def refuse(*_):
        raise CampaignError(cause, field=field)

    example("epoxy_adhesive")
    monkeypatch.setattr("campaign.cli.common._opened", refuse)
    assert cli("sheet", "--batch-g=5", code=2).text == printed
