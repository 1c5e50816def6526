"""The append-only record of a campaign, and the state that replaying it gives."""

from campaign.ledger.events import Event
from campaign.ledger.state import State
from campaign.ledger.store import FileStore, MemoryStore, Store

__all__ = ["Event", "FileStore", "MemoryStore", "State", "Store"]
