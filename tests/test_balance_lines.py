"""Weights as balances type them. The lines follow the formats in the makers' manuals."""

import pytest

from campaign.errors import CampaignError
from campaign.exchange.balance_lines import grams_in
from tests.lab import example


@pytest.mark.parametrize(
    "line",
    [
        *("16.72", "16,72", " 16,72 g", "+16.72", "16720 mg", "0.01672 kg", "0,01672kg"),
        *("S S      16.72 g", "S S 16,72 g\r\n", "S      16.72 g", "     N       16.72 g "),
        *("ST,+00016.72  g", "ST,+00016.72,  g", "ST;+00016,72;  g", "ST,N ,+00016.72,  g"),
        *("WT    +16.72  g", "+00016.72", "ST,GS,+0.01672 kg", "ST,+016720.0 mg"),
        *("+    16.72 g  ", "N     +    16.72 g  ", "N     +  16.7[2]g  ", "G#    +  16.72 g"),
        *("      16.72 g     ", "   16.72     g   NET", "   16.72 g    G", "16.72 g N"),
        *("+  16.72 G S", "+  16.72 GGS", "+  16.72 G  "),
    ],
)
def test_a_stable_reading_is_taken(line):
    assert grams_in(line, 16.0) == 16.72


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        *((line, "not settled") for line in ("S D   16.72 g", "SD   16.72 g", "US,+00016.72  g")),
        *((line, "not settled") for line in ("+    16.72    ", "N     +    16.72", "     16.72 ")),
        *((line, "not settled") for line in (" 16.72 g    ?", "16.72 g ? NET", "?   16.72 g")),
        ("+  16.72 G U", "not settled"),
        *((line, "no weight") for line in ("S +", "S I", "OL,+9999999E+19", "Stat    H", "ES")),
        *((line, "tare") for line in ("T     +   16.72 g", "  16.72 g   T", "ST,PT,+016.72 g")),
        *((line, "") for line in ("QT,+00000016 PC", "ST,+00016.72 GN", "S S 16.72 ct", "16.72 %")),
        *((line, "") for line in ("+  16.72 G E", "^   16.72 g", "16.72 16.73", "g", "1" * 999)),
    ],
)
def test_anything_else_is_refused(line, cause):
    with pytest.raises(CampaignError) as refusal:
        grams_in(line, 16.0)
    assert cause in refusal.value.cause


def test_the_planned_dose_tells_a_decimal_comma_from_thousands():
    assert grams_in("10,004", 10.0) == 10.004
    assert grams_in("10,004 g", 10_000.0) == 10_004
    assert grams_in("1,250 kg", 1200.0) == 1250
    assert grams_in("1,250 mg", 1.2) == 1.25
    assert grams_in("1,250.5", 1200.0) == 1250.5
    assert grams_in("S S 10,004 g", 10_000.0) == 10.004
    with pytest.raises(CampaignError, match="could mean"):
        grams_in("10,004", 0.0)


def test_the_command_takes_them_too_and_keeps_only_what_was_read(cli):
    (lab := example("epoxy_adhesive")).next()
    cli("record", 1, "--weighed", "silica=10,004")
    assert lab.state().find(1).read_g == {"silica": 10.004}
