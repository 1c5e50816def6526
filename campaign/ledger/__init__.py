"""The append-only record of a campaign."""

from campaign.ledger.events import Event
from campaign.ledger.store import FileStore, MemoryStore, Store

__all__ = ["Event", "FileStore", "MemoryStore", "Store"]
