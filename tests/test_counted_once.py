"""A result that is both in a source and an imported run counts once."""

import pytest

from campaign.api.sources import read_sources
from tests.lab import MINIMAL, write
from tests.test_import_columns import WITH_DDS, epoxy, in_phr, save
from tests.test_import_sheets import imported

LINES = ["a,b,c,tg", "50,30,20,120", "10,10,80,90", "80,10,10,130", "30,30,40,>140"]


def still_learnt(lab):
    sources = read_sources(lab.state(), lab.path).state.sources
    return [v for source in sources for v in source.results["tg"] if v is not None]


def test_a_table_kept_whole_and_then_imported():
    imported(lab := epoxy(), *in_phr(WITH_DDS), source="a paper")
    assert still_learnt(lab) == [150, 140, 145]
    assert len(lab.import_table("t.csv", ignore=["DDS"]).added) == 4
    assert still_learnt(lab) == []
    lab.undo()
    assert still_learnt(lab) == [150, 140, 145]


@pytest.mark.parametrize(
    ("now", "left"),
    [
        ([*LINES, "20,20,60,99"], [99]),
        ([*LINES, "50,30,20,121", LINES[2]], [121, 90]),
        ([LINES[0], "50,30,20,122", "10,15,75,90", *LINES[3:]], []),
    ],
)
def test_a_listed_table_that_was_imported_and_has_changed(now, left):
    imported(lab := write(MINIMAL + "learn_from: t.csv"), *LINES)
    save(*now)
    assert still_learnt(lab) == left


def test_a_copy_under_another_name_shares_only_rows_that_agree_whole():
    save(*LINES[:3], "80,10,10,131", "5,5,90,130", name="old.csv")
    imported(lab := write(MINIMAL + "learn_from: old.csv"), *LINES)
    assert still_learnt(lab) == [131, 130]
