"""One writer at a time for a ledger, among all the logins that share its folder."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from campaign.errors import CampaignError
from campaign.files import writing

LOCK_WAIT_S = 120
_FOR_EVERYONE = 0o666  # the file is empty, and whoever may write in the folder must get at it


def _opened(lock_path: Path) -> int:
    """A descriptor of the lock file, which is made if there is none.

    The file is never deleted or replaced: its holder would keep a lock that nobody else sees.
    """
    no_link = getattr(os, "O_NOFOLLOW", 0)
    try:
        descriptor = os.open(lock_path, os.O_RDWR | os.O_CREAT | no_link, _FOR_EVERYONE)
    except PermissionError:
        if not lock_path.exists():
            raise
        # A copied folder's lock file is its owner's alone to write. Only NFS needs that to lock it.
        return os.open(lock_path, os.O_RDONLY | no_link)
    with suppress(OSError, AttributeError):  # another login's, or a system without modes
        if os.fstat(descriptor).st_nlink == 1:
            os.fchmod(descriptor, _FOR_EVERYONE)
    return descriptor


@contextmanager
def locked(ledger: Path) -> Iterator[None]:
    """A context in which no other process can write this ledger.

    It waits up to LOCK_WAIT_S for its turn, then raises CampaignError. The system releases the lock
    when its holder dies, so it cannot go stale.
    """
    # FileLock takes the same lock, but refuses a file that this login may only read.
    from filelock import lock_descriptor, unlock_descriptor

    lock_path = ledger.with_name(f".{ledger.name}.lock")
    at_fault = lock_path if os.path.lexists(lock_path) else ledger
    with writing(at_fault):
        descriptor = _opened(lock_path)
    try:
        deadline = time.monotonic() + LOCK_WAIT_S
        with writing(at_fault):
            while not lock_descriptor(descriptor, blocking=False):
                if time.monotonic() >= deadline:
                    raise CampaignError(
                        "Another command has been writing for minutes.", "Stop it or wait.", ledger
                    )
                time.sleep(0.05)
        try:
            yield
        finally:
            unlock_descriptor(descriptor)
    finally:
        os.close(descriptor)
