"""Results as people write them, typed or in a cell."""

from datetime import timedelta

import pytest

from campaign.domain import Outcome
from campaign.errors import CampaignError
from campaign.exchange.observations import read_result
from tests.lab import abc

PSI = 0.006894757  # MPa


def read(cell, declared, **column):
    return read_result("y", Outcome(declared), [cell], **column)


@pytest.mark.parametrize(
    ("cell", "declared", "column", "specimens", "sd"),
    [
        ("21.4 ± 0.8", "MPa", {}, [21.4], 0.8),
        ("21,4+/-0,8", "MPa", {}, [21.4], 0.8),
        ("3100 ± 120 psi", "MPa", {}, [3100 * PSI], 120 * PSI),
        ("3100 psi ± 120", "MPa", {}, [3100 * PSI], 120 * PSI),
        ("3100 ± 120", "MPa", {"unit": "psi"}, [3100 * PSI], 120 * PSI),
        ("3100 (120) psi", "MPa", {}, [3100 * PSI], 120 * PSI),
        ("3100 (psi)", "MPa", {}, [3100 * PSI], None),
        ("20 ± 5%", "MPa", {}, [20], 1),
        ("20 ± 5%", "%", {}, [20], 5),
        ("212 ± 9 °F", "°C", {}, [100], 5),
        ("10.7 (1.5)", "MPa", {}, [10.7], 1.5),
        ("1.2 ± 0.1 W/(m·K)", "W/(m·K)", {}, [1.2], 0.1),
        ("1.2 MPa·m^(1/2)", "MPa·m^(1/2)", {}, [1.2], None),
        ("20; 25; 27", "MPa", {}, [20, 25, 27], None),
        ("20,5, 25,1", "MPa", {}, [20.5, 25.1], None),
        ("20 / 25 / 27 MPa", "MPa", {}, [20, 25, 27], None),
        ("1 h 20 min", "min", {}, [80], None),
        ("1 hr, 20 min", "min", {}, [80], None),
        ("1h20", "min", {}, [80], None),
        ("20 min, 25 min", "min", {}, [20, 25], None),
        ("1:20:00", "min", {}, [80], None),
        ("1:30", "h", {}, [1.5], None),
        ("1:20", "min", {"unit": "h:mm"}, [80], None),
        ("1:30", "min", {"unit": "mm:ss"}, [1.5], None),
        (timedelta(hours=1, minutes=20), "min", {}, [80], None),
        ("12,500 cP", "Pa·s", {}, [12.5], None),
        ("12,500", "Pa·s", {"decimal": ","}, [12.5], None),
    ],
)
def test_a_written_result_is_read_in_the_outcomes_unit(cell, declared, column, specimens, sd):
    result = read(cell, declared, **column)
    assert result.specimens == pytest.approx(specimens, rel=1e-6)
    assert result.sd == (sd and pytest.approx(sd, rel=1e-6))


@pytest.mark.parametrize(
    ("cell", "declared", "column", "cause"),
    [
        ("1:20", "min", {}, "hours and minutes, or minutes and seconds"),
        (80.0, "min", {"unit": "h:mm"}, "is not min"),
        ("2,850", "MPa", {}, "2.850 or 2850"),
        ("10.7 (5)", "MPa", {}, "a standard deviation or a count"),
        ("21, 7", "MPa", {}, "one number or two"),
        ("20-25", "MPa", {}, "more than one number"),
        ("3100; 3200 psi", "MPa", {}, "not written alike"),
        ("21.7 (mm)", "MPa", {}, "is not MPa"),
        ("2.1 (kN)", "N", {}, "is not N"),
        ("2.1 (x10^3)", "MPa", {}, "a factor"),
        ("21(a)500", "MPa", {}, "more than one number"),
        ("(1.5) 20", "MPa", {}, "not a number"),
        (">20 ± 2", "MPa", {}, "not a mean"),
        ("1200 MPa.s", "mPa·s", {}, "capital M"),
        (1200.0, "mPa·s", {"unit": "MPa.s"}, "capital M"),
        ("1.2 Pa·s", "MPa.s", {}, "capital M"),
    ],
)
def test_what_could_be_read_in_two_ways_is_refused(cell, declared, column, cause):
    with pytest.raises(CampaignError, match=cause) as refusal:
        read(cell, declared, **column)
    assert refusal.value.field == "y"


def test_a_mean_keeps_its_count():
    assert read("21.4 ± 0.8 (n=5)", "MPa").count == read("21.4 (0.8), n = 5", "MPa").count == 5


def test_a_remark_stays_with_the_run():
    lab = abc("{shear: {unit: MPa}, tack: {levels: [wet, dry]}}", "{shear: max}")
    run = lab.add({"a": 1}, {"shear": ["21.7 (CF)", "20.1 (C)"], "tack": "dry (after 2 h)"})
    assert run.results["shear"].specimens == [21.7, 20.1]
    assert run.notes == ["shear: 21.7 (CF)", "shear: 20.1 (C)", "tack: dry (after 2 h)"]
