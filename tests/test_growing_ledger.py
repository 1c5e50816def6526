"""A reader that stays open, while others append to its ledger or damage it."""

import pytest

from campaign import Campaign, CampaignError
from tests.lab import MINIMAL, write


@pytest.fixture
def both():
    writer = write(MINIMAL)
    writer.next(2)
    return Campaign.open(writer.path), writer


def test_what_another_appends_is_read_without_the_earlier_events(both):
    reader, writer = both
    first = reader.files.events()[0]
    writer.record(1, note="clear")
    writer.discard(2)
    assert reader.files.events() == Campaign.open(writer.path).files.events()
    assert reader.files.events()[0] is first


@pytest.mark.parametrize(
    ("good", "bad"), [(b'"clear"', b"clear"), (b'"note"', b'"odd"'), (b'"rev": 2', b'"rev": 4')]
)
def test_damage_in_what_was_appended_is_named_as_by_a_new_reader(both, good, bad):
    reader, writer = both
    writer.record(1, note="clear")
    writer.ledger_path.write_bytes(writer.ledger_path.read_bytes().replace(good, bad))
    with pytest.raises(CampaignError) as fresh:
        Campaign.open(writer.path)
    with pytest.raises(CampaignError) as open_all_along:
        reader.state()
    assert str(open_all_along.value) == str(fresh.value)
