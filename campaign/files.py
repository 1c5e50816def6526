"""Reading and replacing whole files."""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from campaign import limits
from campaign.errors import CampaignError


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            content = b"" if (big := path.stat().st_size > limit) else file.read(limit + 1)
    except OSError as error:
        raise CampaignError(
            f"The file cannot be read ({error.strerror}).", "Check its name and folder.", path
        ) from error
    if big or len(content) > limit:
        raise CampaignError(
            f"The file is over the limit of {limit / 1e6:g} MB.", "Use a smaller one.", path
        )
    return content


def sha256_of(path: Path) -> str:
    return hashlib.sha256(read_bytes(path)).hexdigest()


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """A text file saved as UTF-8, UTF-16 or Windows-1252, with its line ends as newlines."""
    from charset_normalizer import from_bytes

    # The library ranks by likeness to prose, which symbols and SMILES lack: valid UTF-8 wins.
    content = read_bytes(path, limit)
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match).strip("\ufeff\0")):
        raise CampaignError("This is not a text file.", "Export it as text, CSV or Excel.", path)
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a refusal by the disk into the user's error."""
    try:
        yield
    except OSError as error:
        raise CampaignError(
            f"The file cannot be written ({error.strerror}). Nothing was changed.",
            "Check that the folder exists and is writable, that the disk has room, "
            "and that no other program has the file open.",
            path,
        ) from error


def write_file(path: Path, content: bytes | str) -> None:
    """Replace a file atomically and durably: a crash leaves the old content or the new."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    with writing(path):
        try:
            with draft.open("wb") as file:
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            with suppress(OSError):
                draft.unlink()
    # The rename is durable once its folder is; Windows cannot open a folder, and need not.
    with suppress(OSError):
        folder = os.open(target.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
