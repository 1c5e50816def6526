"""Reading whole files, and the one door through which any file is written."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path

from campaign import limits
from campaign.cache import Cache
from campaign.errors import CampaignError

LEDGER_ENDING = ".ledger.json"
YAML_ENDINGS = (".yaml", ".yml")


@dataclass
class Permission:
    """What one command may replace."""

    force: bool = False
    inputs: set[Path] = field(default_factory=set)


_permission: ContextVar[Permission | None] = ContextVar("permission", default=None)


@contextmanager
def guarding_files(force: bool = False) -> Iterator[Permission]:
    """Within it, no file that was read is written. With `force`, others' files may be replaced."""
    outer = _permission.get() or Permission()
    token = _permission.set(permission := Permission(force or outer.force, outer.inputs))
    try:
        yield permission
    finally:
        _permission.reset(token)


_confines: ContextVar[tuple[Path, ...]] = ContextVar("confines", default=())


@contextmanager
def confined_to(*folders: Path) -> Iterator[None]:
    """Within it, files outside these folders can be neither read nor written."""
    token = _confines.set(tuple(folder.resolve() for folder in folders))
    try:
        yield
    finally:
        _confines.reset(token)


def _check_confines(path: Path) -> None:
    folders = _confines.get()
    if folders and not any(map(Path(os.path.realpath(path)).is_relative_to, folders)):
        raise CampaignError(
            "Only uploaded files can be used here.", "Upload it, and give just its name.", path
        )


def mark_as_input(path: Path) -> None:
    """Keep the running command from writing to this file."""
    if permission := _permission.get():
        permission.inputs.add(Path(os.path.realpath(path)))


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    """A whole file, which from then on counts as an input of the command."""
    _check_confines(path)
    mark_as_input(path)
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
    return read_text_and_encoding(path, limit)[0]


def read_text_and_encoding(path: Path, limit: int = limits.FILE_BYTES) -> tuple[str, str]:
    from charset_normalizer import from_bytes

    # The library ranks by likeness to prose, which symbols and SMILES lack: valid UTF-8 wins.
    content = read_bytes(path, limit)
    matches = from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    match = min(matches, key=lambda m: "utf_8" not in m.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match).strip("\ufeff\0")):
        raise CampaignError(
            "This is not a text file, or its encoding is not known.",
            "Save it as UTF-8 text or CSV, or as Excel.",
            path,
        )
    return text.replace("\r\n", "\n").replace("\r", "\n"), match.encoding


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


def _is_ours(target: Path) -> bool:
    """Whether `campaign` wrote this file, and nobody has changed it since."""
    if not (noted := Cache("written").get(str(target))):
        return False
    with target.open("rb") as file:
        return bool(hashlib.file_digest(file, "sha256").hexdigest() == noted)


def check_writable(path: Path) -> None:
    """Refuse a path that `write_file` would refuse, before any work is spent on it."""
    permission, target = _permission.get() or Permission(), Path(os.path.realpath(path))
    names = path.name.lower(), target.name.lower()
    with writing(path):
        exists = target.exists()
        is_kept = any(
            LEDGER_ENDING in name or (exists and name.endswith(YAML_ENDINGS)) for name in names
        )
        if is_kept or (
            exists and any(each.exists() and target.samefile(each) for each in permission.inputs)
        ):
            raise CampaignError(
                "That would overwrite a ledger, a campaign file or an input.",
                "Choose another name.",
                path,
            )
        if exists and not target.is_file():
            raise CampaignError("This is not a file.", "Choose another name.", path)
        if exists and not (permission.force or _is_ours(target)):
            raise CampaignError(
                "This file exists, and campaign did not write it as it is now.",
                "Choose another name, or add --force to replace it. "
                "If you typed results into it, import it first.",
                path,
            )


def write_file(path: Path, content: bytes | str) -> None:
    """Write an output. It replaces only an unchanged earlier output, unless the user forces it."""
    content = content.encode() if isinstance(content, str) else content
    check_writable(path)
    replace_file(path, content)
    Cache("written").put(os.path.realpath(path), hashlib.sha256(content).hexdigest())


def replace_file(path: Path, content: bytes | str, like: Path | None = None) -> None:
    """For a program's own state, which it reads and writes again: no check is made.

    It is atomic and durable, so a crash leaves the old content or the new. The new file has the
    group and mode of the old, or of `like`.
    """
    _check_confines(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    with writing(path):
        try:
            with draft.open("xb") as file:
                if (model := like or target).exists():
                    # Otherwise a second login's write would shut the first one out.
                    with suppress(OSError, AttributeError):
                        os.chown(draft, -1, model.stat().st_gid)
                    shutil.copymode(model, draft)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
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
