"""An error's field and remedies are values, which the command line words as options."""

import pickle
from pathlib import Path
from typing import Annotated, Literal

import pydantic
import pytest

from campaign.errors import CampaignError
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.yaml_file import Strict, YamlFile, invalid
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


@pytest.mark.parametrize(
    ("typed", "printed"),
    [
        ("record", "ID is missing. Add it."),
        ("sheet --batch-g 1,5", "--batch-g should be a number, but is '1,5'. Write decimals with"),
        ("sheet --batch-g 160°C", "--batch-g should be a number, but is '160°C'. Write the number"),
        (
            "sheet --batch-g 95%",
            "Write 95, without the % sign. Only if a fraction is wanted, write 0.95.",
        ),
        ("report --workers 1.5", "--workers should be a whole number, but is '1.5'."),
        ("report --workers 0", "--workers cannot be 0. Give a number of 1 or more."),
        ("analyze dsc a.txt --exotherm dwn", "--exotherm cannot be 'dwn'. Did you mean 'down'?"),
    ],
)
def test_a_bad_option_is_refused_in_our_words(cli, typed, printed):
    assert printed in cli(*typed.split(), code=2).text


class Oven(Strict):
    hours: Annotated[float, pydantic.Field(gt=0)]
    fan: bool = False
    shelves: list[int] = pydantic.Field([1], max_length=2)
    gas: Literal["air", "nitrogen"] = "air"
    load: int | Literal["full"] = 1

    @pydantic.model_validator(mode="after")
    def _is_safe(self):
        if self.fan:
            raise invalid("The {hint} fan is off.", "fan", hint=Remedy("force"), field="fan")
        return self


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("fan: no", "line 1: 'hours' is missing. Add it."),
        ("hours: -1", "line 1: hours cannot be -1. Give a number above 0."),
        ("hours: inf", "line 1: hours should be a finite number, but is 'inf'."),
        ("hours: [1]", "line 1: hours should be a number. Write it in digits"),
        ("hours: 1\nfan: maybe", "line 2: fan should be yes or no, but is 'maybe'."),
        ("hours: 1\nshelves: 3", "line 2: shelves should be a list, but is '3'."),
        ("hours: 1\nshelves: [1, 2, 3]", "line 2: shelves is over the limit of 2. Shorten it."),
        ("hours: 1\ngas: argon", "line 2: gas cannot be 'argon'. Choose from: air, nitrogen."),
        ("hours: 1\nload: half", "line 2: load should be a whole number, but is 'half'."),
        ("hours: 1\nfan: yes", "line 2: The {hint} fan is off. Add --force"),
        ("hours: 1\nfan: a: b", "line 2: This is not valid YAML. Check the indentation"),
        ("hours: 1\nfan: \x07", "line 2: This is not valid YAML: it has an invisible control"),
        ("[" * 500, "line 1: This is not valid YAML: it is over the limit"),
        ("oven", "line 1: The file should hold settings, but is 'oven'."),
    ],
)
def test_a_bad_setting_gets_its_cause_line_and_remedy(text, said):
    with pytest.raises(CampaignError) as raised:
        YamlFile.parse(text, Path("oven.yaml")).validate(Oven)
    assert str(raised.value).startswith(f"oven.yaml, {said}")
    assert raised.value.hint


def test_a_validator_can_give_a_field_and_a_remedy():
    with pytest.raises(CampaignError) as raised:
        YamlFile.parse("{hours: 1, fan: yes}", Path("oven.yaml")).validate(Oven)
    assert (raised.value.field, raised.value.remedy) == ("fan", Remedy("force"))
