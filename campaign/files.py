"""Reading whole files and writing them safely, with the same result on every system.

Outputs go through `write_file`, which never replaces an input, a ledger or a file that somebody
edited. The program's own state goes through `replace_file`.
"""

import glob
import hashlib
import os
import re
import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from campaign import limits
from campaign.cache import Cache
from campaign.errors import CampaignError
from campaign.remedies import Message, Remedy

LEDGER_ENDING = ".ledger.json"
YAML_ENDINGS = (".yaml", ".yml")
IN_USE_WAIT_S = 3.0

# As in Python 3.13's ntpath.isreserved, which follows "Naming Files, Paths, and Namespaces".
_RESERVED_CHARACTER = re.compile(r'[<>:"/\\|?*\x00-\x1f]')
_DEVICE_NAME = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|$)")

Result = TypeVar("Result")
_IS_WINDOWS = os.name == "nt"


def on_windows() -> bool:
    """Whether Windows' rules apply. Tests imitate them on any system, so ask here."""
    return _IS_WINDOWS


def listed_path(folder: Path, listed: str) -> Path:
    """The file that a campaign file or shelf in `folder` means by a path, with either slash."""
    path = Path(listed.replace("\\", "/"))
    with suppress(RuntimeError):  # ~old.csv is nobody's home
        path = path.expanduser()
    return folder / path


def portable_name(name: str) -> str:
    """The nearest file name that every system can store. A name that is fine is unchanged.

    Windows forbids some characters, drops dots and spaces at the end, and takes names such as
    CON and nul.csv for devices. `name` is one name, not a path, and its length is not checked.
    """
    name = _RESERVED_CHARACTER.sub("_", name).rstrip(". ")
    return f"_{name}" if not name or _DEVICE_NAME.match(name) else name


def check_portable(path: Path) -> None:
    """Raise CampaignError if Windows could not store a file under this path's last name."""
    if (better := portable_name(path.name)) != path.name:
        raise CampaignError(
            f"'{path.name}' cannot name a file on Windows.", f"Use a name such as '{better}'."
        )


def spelled_as_on_disk(path: Path) -> Path:
    """The path with the file's own capitals in its last name, or unchanged if there is no file.

    Windows and macOS open lab.yaml as LAB.yaml too. Names derived from the typed spelling would
    not be found once the folder is copied to Linux.
    """
    with suppress(OSError):
        alike = [
            each for each in path.parent.iterdir() if each.name.casefold() == path.name.casefold()
        ]
        if len(alike) == 1 and path.exists():
            return alike[0]
    return path


def expand_wildcards(path: Path) -> list[Path]:
    """The paths that one typed argument means, sorted.

    Windows' shells leave `*`, `?` and a leading `~` to the program, so there they are expanded,
    and a pattern that matches nothing raises CampaignError. On other systems the shell has done
    it, and the path comes back alone.
    """
    if not on_windows():
        return [path]
    if path.parts[:1] == ("~",):
        path = path.expanduser()
    pattern = str(path.relative_to(path.anchor))  # an anchor such as \\?\C:\ is no pattern
    if "*" not in pattern and "?" not in pattern:
        return [path]
    # Brackets are ordinary in Windows' names, and ~$ marks Excel's hidden lock files.
    names = glob.glob(pattern.replace("[", "[[]"), root_dir=path.anchor or None)  # noqa: PTH207
    found = [Path(path.anchor, name) for name in names if not Path(name).name.startswith("~$")]
    if not found:
        raise CampaignError(
            "No file matches this pattern.",
            "Check the folder. On Windows, * and ? cannot be part of a file's name.",
            path,
        )
    return sorted(found)


def _retry_while_in_use(action: Callable[[], Result]) -> Result:
    """Do `action`, and on Windows repeat it for up to IN_USE_WAIT_S while it is denied.

    Windows replaces no file that is open, and opens none that is being replaced. The bench page,
    a virus scanner or a sync service holds a file only for a moment.
    """
    deadline = time.monotonic() + IN_USE_WAIT_S
    while True:
        try:
            return action()
        except PermissionError:
            if not on_windows() or time.monotonic() >= deadline:
                raise
        time.sleep(0.02)


@dataclass
class Permission:
    """What one command may replace.

    `force` lets it replace files that `campaign` did not write. `inputs` holds the real paths of
    the files that it has read, which it may never replace.
    """

    force: bool = False
    inputs: set[Path] = field(default_factory=set)


_permission: ContextVar[Permission | None] = ContextVar("permission", default=None)


@contextmanager
def guarding_files(force: bool = False) -> Iterator[Permission]:
    """A context, one per command, in which `write_file` refuses any file that was read.

    With `force`, it may replace a file that `campaign` did not write. A nested context shares the
    outer one's inputs, and keeps its `force`.
    """
    outer = _permission.get() or Permission()
    token = _permission.set(permission := Permission(force or outer.force, outer.inputs))
    try:
        yield permission
    finally:
        _permission.reset(token)


_allowed_folders: ContextVar[tuple[Path, ...]] = ContextVar("allowed_folders", default=())


@contextmanager
def confined_to(*folders: Path) -> Iterator[None]:
    """A context in which reading or writing outside these folders raises CampaignError."""
    token = _allowed_folders.set(tuple(folder.resolve() for folder in folders))
    try:
        yield
    finally:
        _allowed_folders.reset(token)


def _check_folder_allowed(path: Path) -> None:
    folders = _allowed_folders.get()
    if folders and not any(map(Path(os.path.realpath(path)).is_relative_to, folders)):
        raise CampaignError(
            "Only uploaded files can be used here.", "Upload it, and give just its name.", path
        )


def mark_as_input(path: Path) -> None:
    """Keep the running command from writing to this file."""
    if permission := _permission.get():
        permission.inputs.add(Path(os.path.realpath(path)))


def read_bytes(path: Path, limit: int = limits.FILE_BYTES) -> bytes:
    """The content of the file `path`, which the running command may then no longer write to.

    Raises CampaignError if it cannot be read or is larger than `limit` bytes.
    """
    _check_folder_allowed(path)
    mark_as_input(path)
    try:
        with _retry_while_in_use(lambda: path.open("rb")) as file:
            is_too_big = path.stat().st_size > limit
            # A pipe has no size, so the read is limited too.
            content = b"" if is_too_big else file.read(limit + 1)
    except OSError as error:
        hint = "Check its name and folder."
        if on_windows() and isinstance(error, PermissionError):
            hint += " If another program has it open, close it there."
        raise CampaignError(f"The file cannot be read ({error.strerror}).", hint, path) from error
    if is_too_big or len(content) > limit:
        raise CampaignError(
            f"The file is over the limit of {limit / 1e6:g} MB.", "Use a smaller one.", path
        )
    return content


def sha256_of(path: Path) -> str:
    """The SHA-256 of a file's content, in hexadecimal. It is read as by `read_bytes`."""
    return hashlib.sha256(read_bytes(path)).hexdigest()


def read_text(path: Path, limit: int = limits.FILE_BYTES) -> str:
    """The text at `path`, saved as UTF-8, UTF-16 or Windows-1252, with newlines as line ends.

    Raises CampaignError if it cannot be read or is larger than `limit` bytes.
    """
    return read_text_and_encoding(path, limit)[0]


def read_text_and_encoding(path: Path, limit: int = limits.FILE_BYTES) -> tuple[str, str]:
    """The text as `read_text` gives it, and Python's name for the encoding that it was in.

    Raises CampaignError for a file that is not text in one of those encodings.
    """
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
    """A context that raises any OSError as a CampaignError: `path` cannot be written."""
    try:
        yield
    except OSError as error:
        raise CampaignError(
            f"The file cannot be written ({error.strerror}). Nothing was changed.",
            "Check that the folder exists and is writable, that the disk has room, "
            "and that no other program has the file open.",
            path,
        ) from error


def _is_unchanged_output(target: Path) -> bool:
    """Whether `campaign` wrote this file, and nobody has changed it since."""
    if not (noted := Cache("written").get(str(target))):
        return False
    with _retry_while_in_use(lambda: target.open("rb")) as file:
        return bool(hashlib.file_digest(file, "sha256").hexdigest() == noted)


def check_writable(path: Path) -> None:
    """Raise CampaignError if `write_file` would refuse `path`. Call it before slow work."""
    if on_windows():
        # Or 'run:2.csv' would go into a hidden stream of 'run', and 'nul.csv' nowhere.
        check_portable(path)
    permission, target = _permission.get() or Permission(), Path(os.path.realpath(path))
    names = path.name.lower(), target.name.lower()
    with writing(path):
        exists = target.exists()
        is_ledger = any(LEDGER_ENDING in name for name in names)
        is_campaign_file = exists and any(name.endswith(YAML_ENDINGS) for name in names)
        is_input = exists and any(
            each.exists() and target.samefile(each) for each in permission.inputs
        )
        if is_ledger or is_campaign_file or is_input:
            raise CampaignError(
                "That would overwrite a ledger, a campaign file or an input.",
                "Choose another name.",
                path,
            )
        if exists and not target.is_file():
            raise CampaignError("This is not a file.", "Choose another name.", path)
        if exists and not (permission.force or _is_unchanged_output(target)):
            raise CampaignError(
                "This file exists, and campaign did not write it as it is now.",
                Message(
                    "Choose another name, or ",
                    Remedy("force"),
                    " to replace it. If you typed results into it, import it first.",
                ),
                path,
            )


def write_file(path: Path, content: bytes | str) -> None:
    """Write `content` to the output file `path`, with text as UTF-8.

    It replaces only an earlier output that nobody has changed, unless the user gave --force, and
    never a ledger, a campaign file or an input. A refusal raises CampaignError.
    """
    content = content.encode() if isinstance(content, str) else content
    check_writable(path)
    replace_file(path, content)
    Cache("written").put(os.path.realpath(path), hashlib.sha256(content).hexdigest())


def replace_file(path: Path, content: bytes | str, like: Path | None = None) -> None:
    """Write a program's own `content` to `path`, without the checks of `write_file`.

    It is atomic and durable, so a crash leaves the old content or the new. The new file has the
    group and mode of the old, or of `like`. A refusal by the disk raises CampaignError.
    """
    _check_folder_allowed(path)
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.tmp")
    with writing(path):
        try:
            with draft.open("xb") as file:
                _copy_permissions(like or target, draft)
                file.write(content.encode() if isinstance(content, str) else content)
                file.flush()
                os.fsync(file.fileno())
            _retry_while_in_use(lambda: draft.replace(target))
        finally:
            with suppress(OSError):
                draft.unlink()
    _flush_folder(target.parent)


def make_shared_folder(path: Path) -> None:
    """Make a folder, if there is none, for everyone who may write in the folder around it."""
    with writing(path), suppress(FileExistsError):
        path.mkdir()
        _copy_permissions(path.parent, path)


def _copy_permissions(original: Path, draft: Path) -> None:
    """Without this, a second login's write would shut the first one out."""
    # Windows gives a new file its folder's rights. Its only mode is read-only, and a read-only
    # draft could not be deleted.
    if on_windows() or not original.exists():
        return
    # Memory sticks and some network drives have neither groups nor modes.
    with suppress(OSError):
        shutil.chown(draft, group=original.stat().st_gid)
    with suppress(OSError):
        shutil.copymode(original, draft)


def _flush_folder(folder: Path) -> None:
    """Make a rename in this folder durable. Windows cannot open a folder, so there it is left."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
