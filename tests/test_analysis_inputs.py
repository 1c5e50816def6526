"""What is typed for an analysis, in the terminal, on the page or for `record`."""

from pathlib import Path

import pytest

from campaign.errors import CampaignError
from campaign.plugin.analyses import read_inputs
from campaign_md.analysis.inputs import MdTgInputs
from campaign_thermal.cycle.inputs import CycleInputs
from campaign_thermal.dsc.inputs import DscInputs
from campaign_thermal.gel.inputs import GelInputs
from campaign_thermal.kinetics.inputs import KineticsInputs

FILES = {"files": [Path("run.txt")]}


def read(inputs, option, typed, **how):
    files = {"model": [Path("resin.json")]} if inputs is CycleInputs else FILES
    return getattr(read_inputs(inputs, {option: typed}, files, **how), option.replace("-", "_"))


@pytest.mark.parametrize(
    ("inputs", "option", "typed", "expected"),
    [
        (CycleInputs, "target-alpha", "95%", 0.95),
        (CycleInputs, "target-alpha", "0,95", 0.95),
        (CycleInputs, "target-alpha", "99,5 %", 0.995),
        (CycleInputs, "max-temperature", "160 °C", 160),
        (CycleInputs, "max-temperature", "356F", 180),
        (CycleInputs, "tg0", "−20,5", -20.5),
        (CycleInputs, "thickness", "1 inch", 25.4),
        (CycleInputs, "max-ramp", "2 °C/min", 2),
        (CycleInputs, "max-ramp", "30 K/h", 0.5),
        (CycleInputs, "density", "1,15 g/cm³", 1150),
        (CycleInputs, "heat-capacity", "1800 J/(kg·K)", 1.8),
        (CycleInputs, "conductivity", "0.2 W/mK", 0.2),
        (GelInputs, "delay", "2 h", 7200),
        (GelInputs, "delay", "1 min 30 s", 90),
        (DscInputs, "window", "-40..-10", (-40, -10)),
        (DscInputs, "window", "90-120 °C", (90, 120)),
        (DscInputs, "window", "-40 -10", (-40, -10)),
        (DscInputs, "window", "-40 - -10", (-40, -10)),
        (DscInputs, "window", "90,5 °C to 120 °C", (90.5, 120)),
        (DscInputs, "window", "212 °F to 302", (100, 150)),
        (DscInputs, "limits", "0.5..2 h", (30, 120)),
        (DscInputs, "total-heat", "0.4 kJ/g", 400),
        (MdTgInputs, "window", "300 500", (300, 500)),
        (MdTgInputs, "window", "0..200 °C", (273.15, 473.15)),
        (KineticsInputs, "mass", "7,2; 6.8 mg;0.0115 g", [7.2, 6.8, 11.5]),
    ],
)
def test_a_value_is_read_in_its_settings_unit(inputs, option, typed, expected):
    assert read(inputs, option, typed) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("option", "typed"),
    [
        ("mass", "nan"),
        ("mass", "1e999"),
        ("mass", "7 mm"),
        ("mass", "7 8"),
        ("mass", "7,200"),
        ("segment", "0"),
        ("segment", "2 h"),
        ("window", "120..90"),
        ("window", "120"),
        ("window", "1..2..3"),
        ("limits", "1..2 mg"),
        ("limits", "5 min to 250 °C"),
        ("total-heat", "0"),
        ("exotherm", "sideways"),
    ],
)
def test_a_bad_value_is_refused_with_its_field(option, typed):
    with pytest.raises(CampaignError) as refused:
        read(DscInputs, option, typed)
    assert refused.value.field == option


def test_text_names_a_file_only_where_it_may():
    assert read(DscInputs, "total-heat", "10Cpm.xlsx") == Path("10Cpm.xlsx")
    assert read(DscInputs, "blank", "blank.txt", may_name_files=False) is None
    with pytest.raises(CampaignError, match="is not"):
        read(DscInputs, "total-heat", "10Cpm.xlsx", may_name_files=False)


def test_a_full_cure_is_not_mistaken_for_one_per_cent():
    with pytest.raises(CampaignError, match="100% is not between"):
        read(CycleInputs, "target-alpha", "1")
