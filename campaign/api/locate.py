"""Which campaign a command means. Only this folder and its `campaigns/` are searched."""

import os
import re
from collections.abc import Callable
from contextlib import suppress
from glob import escape
from pathlib import Path

from campaign.errors import CampaignError, choices_hint
from campaign.files import LEDGER_ENDING as LEDGER
from campaign.files import YAML_ENDINGS as ENDINGS
from campaign.files import check_portable, read_text, spelled_as_on_disk, write_file, writing
from campaign.ledger import Event, FileStore
from campaign.ledger.events import Issued, Labelled
from campaign.ledger.naming import id_and_label
from campaign.limits import YAML_BYTES
from campaign.remedies import Message, Remedy

FOLDERS = (Path("campaigns"), Path())
EXAMPLES = ("epoxy_adhesive", "potting_compound", "polyurethane", "amino_acids", "resin_hardener")
START = Message(
    *("To start one, ", Remedy(command="init", example="NAME"), "\nTo try an example, "),
    Remedy(command="next", value="epoxy_adhesive"),
)
Retry = Callable[[str], str]
"""The command at hand, as it would read with `-c` and this name."""


def ledger_of(path: Path) -> Path:
    """Where the ledger of a campaign file is, or would be."""
    return path.with_name(path.stem + LEDGER)


def archive_note(path: Path) -> Path:
    """The file beside a campaign file that says, by being there, that the campaign is archived."""
    return path.with_name(f"{path.stem}.archived")


def _in_use(paths: list[Path]) -> list[Path]:
    """The campaigns among these that a command may mean without naming one."""
    return [path for path in paths if not archive_note(path).exists()]


def yaml_of(ledger: Path) -> Path:
    """Where the campaign file of a ledger is, or would be."""
    files = [ledger.with_name(ledger.name.removesuffix(LEDGER) + ending) for ending in ENDINGS]
    return next(filter(Path.exists, files), files[0])


def _events(ledger: Path) -> list[Event]:
    with suppress(CampaignError):
        return FileStore(ledger).read()
    return []


def _copies_beside(ledger: Path) -> list[Path]:
    """Files named as sync services and file managers name a second copy of this ledger.

    They add words to the name, before or after '.ledger'. A ledger that has a campaign file is a
    campaign of its own, unless that file is such a copy too.
    """
    stem = ledger.name.removesuffix(LEDGER)
    found = []
    for path in sorted(ledger.parent.glob(f"{escape(stem)}*ledger*json*")):
        added = path.name.removeprefix(stem)
        is_marked = bool(re.search(r"(?i)conflict|copy|\(\d+\)", added))
        has_file = path.name.endswith(LEDGER) and yaml_of(path).exists()
        if (
            path != ledger
            and not added[0].isalnum()
            and path.suffix != ".bak"
            and (is_marked or not has_file)
        ):
            found.append(path)
    return found


def stray_copy_warning(copy: Path) -> Message:
    """Say that a copy of the ledger has entries of its own, and how to take them in."""
    cause = f"{copy.name} is a copy of this ledger, with entries that this one lacks."
    return Message(cause, " To take them in, ", Remedy(value=str(copy), command="merge"))


def _are_copies(one: list[Event], other: list[Event]) -> bool:
    from campaign.ledger.carrying import share_first_revision  # `record` seldom needs it

    return share_first_revision(one, other)


def stray_copies(ledger: Path, events: list[Event]) -> list[Path]:
    """The copies beside a ledger that hold something which it lacks."""
    if not (copies := [(path, _events(path)) for path in _copies_beside(ledger)]):
        return []
    from campaign.ledger.carrying import Copies

    return [
        path for path, its in copies if _are_copies(events, its) and Copies(events, its).missing
    ]


def _ledgers(folder: Path) -> list[Path]:
    """A folder's ledgers, without second copies of them."""
    every = sorted(folder.glob(f"*{LEDGER}"))
    copies = {
        copy
        for ledger in every
        for copy in _copies_beside(ledger)
        if copy in every and _are_copies(_events(ledger), _events(copy))
    }
    return [ledger for ledger in every if ledger not in copies]


def ledgers_without_file(folder: Path) -> list[Path]:
    """A folder's ledgers whose campaign file is missing."""
    return [ledger for ledger in _ledgers(folder) if not yaml_of(ledger).exists()]


def _is_campaign(path: Path) -> bool:
    """Whether a YAML file has a space: key.

    One that is over the size limit counts too, so that it is refused by name.
    """
    with suppress(CampaignError):
        return bool(re.search(r"(?im)\bspace\W?\s*:", read_text(path, 20 * YAML_BYTES)))
    return False


def started() -> list[Path]:
    """The campaign files here that have a ledger."""
    return [yaml_of(ledger) for folder in FOLDERS for ledger in _ledgers(folder)]


def all_here() -> list[Path]:
    """The campaign files here, those with a ledger first."""
    files = [p for folder in FOLDERS for end in ENDINGS for p in sorted(folder.glob(f"*{end}"))]
    return list(dict.fromkeys([*started(), *filter(_is_campaign, files)]))


def all_in(root: Path) -> list[Path]:
    """The campaign files of any folder, started or not."""
    folders = [root / folder for folder in FOLDERS]
    files = [p for folder in folders for end in ENDINGS for p in sorted(folder.glob(f"*{end}"))]
    copies = {
        copy
        for ledger in filter(Path.exists, map(ledger_of, files))
        for copy in _copies_beside(ledger)
        if _are_copies(_events(ledger), _events(copy))
    }
    own = (path for path in files if ledger_of(path) not in copies)
    return [path for path in own if ledger_of(path).exists() or _is_campaign(path)]


def _paths_for(name: str) -> list[Path]:
    if name.endswith(LEDGER):
        return [yaml_of(Path(name))]
    is_file = name.lower().endswith(ENDINGS)
    files = [Path(name)] if is_file else [Path(name + ending) for ending in ENDINGS]
    is_bare = Path(name).name == name and not (is_file and files[0].exists())
    return [folder / file for folder in FOLDERS for file in files] if is_bare else files


def _existing(name: str) -> list[Path]:
    paths = list(map(spelled_as_on_disk, _paths_for(name)))
    # Unlike Path.is_file, this gives False for a name that is too long for the system.
    with_ledger = map(yaml_of, filter(os.path.isfile, map(ledger_of, paths)))
    return list(dict.fromkeys([*filter(os.path.isfile, paths), *with_ledger]))


def _campaigns_named(name: str) -> list[Path]:
    """Those of the files with this name that are campaigns, and not another program's YAML."""
    return [path for path in _existing(name) if ledger_of(path).exists() or _is_campaign(path)]


def short_name(path: Path) -> str:
    """What to write after `-c` for this campaign: its name if that is unique, and else its path."""
    is_enough = [found.resolve() for found in _campaigns_named(path.stem)] == [path.resolve()]
    return path.stem if is_enough else str(path)


def by_name(name: str) -> Path:
    """The campaign file that a name or path means. Raises CampaignError for none, or several."""
    # A file that is no campaign is still opened if it is the only one, to say what it lacks.
    found = (_campaigns_named(name) or _existing(name)) if Path(name).name else []
    if len(found) > 1:
        raise CampaignError(
            f"'{name}' could be {' or '.join(map(str, found))}.", "Give the file's path."
        )
    if not found:
        hint = choices_hint(name, (path.stem for path in all_here())) or START
        raise CampaignError(f"There is no campaign '{name}' in {Path.cwd()}.", hint)
    return found[0]


def _only(paths: list[Path], cause: str, retry: Retry) -> Path:
    if not paths:
        raise CampaignError(f"There is no campaign in {Path.cwd()}.", START)
    if len(paths) > 1:
        names = [short_name(path) for path in paths]
        commands = "".join(f"\n  {retry(name)}" for name in names)
        raise CampaignError(f"{cause}: {', '.join(names)}.", f"Say which:{commands}")
    return paths[0]


def _has_had(path: Path, experiment: str, retry: Retry) -> bool:
    """Whether a campaign has ever had a run with this ID or label."""
    id, label = id_and_label(experiment)
    try:
        named = [e for e in FileStore(ledger_of(path)).read() if isinstance(e, Issued | Labelled)]
        return any(event.id == id or event.label.casefold() == label != "" for event in named)
    except CampaignError as error:
        hint = error.hint + f" If you mean another campaign, name it:\n  {retry('NAME')}"
        raise CampaignError(error.cause, hint, error.place) from None


def for_writing(retry: Retry, experiment: str | None = None) -> Path:
    """The campaign that a command which writes must mean, when it names none.

    That is the only one under way, or the only one that has this `experiment`. If there are
    several, it raises CampaignError with the command to `retry` for each.
    """
    begun = _in_use(started())
    if len(begun) <= 1:
        return _only(
            begun or _in_use(all_here()) or all_here(), "Several campaigns are here", retry
        )
    if experiment is None:
        return _only(begun, "Several campaigns are under way here", retry)
    if not (holders := [path for path in begun if _has_had(path, experiment, retry)]):
        raise CampaignError(
            f"No campaign here has a run {experiment}.",
            Message("To see a campaign's runs, ", Remedy(command="status", example="NAME")),
        )
    return _only(holders, f"Run {experiment} is in several campaigns", retry)


def for_merging(retry: Retry, other: Path) -> Path:
    """The campaign that the other ledger is a copy of."""
    begun = [path for path in started() if ledger_of(path).resolve() != other.resolve()]
    theirs = _events(other) if len(begun) > 1 else []
    related = [path for path in begun if _are_copies(_events(ledger_of(path)), theirs)]
    return _only(related or begun or all_here(), "Several campaigns are under way here", retry)


def for_reading(retry: Retry) -> Path:
    """The campaign that a command which only reads means, when it names none: the last written
    to."""
    if begun := _in_use(started()):
        return max(begun, key=lambda path: ledger_of(path).lstat().st_mtime_ns)
    return _only(_in_use(all_here()) or all_here(), "Several campaigns are here", retry)


def example_file(example: str | None) -> Path:
    """The file of a built-in example; for None, the commented template."""
    package = Path(__file__).parents[1]
    if example is None:
        return package / "spec" / "template.yaml"
    if example not in EXAMPLES:
        raise CampaignError(f"There is no example '{example}'.", choices_hint(example, EXAMPLES))
    # A wheel carries the examples inside the package; a checkout has them beside it.
    folder = next(filter(Path.is_dir, (package / "examples", package.parent / "campaigns")))
    return folder / f"{example}.yaml"


def create(name: str, example: str | None) -> Path:
    """Write a new campaign file from an example, or from the commented template."""
    source = example_file(example)
    if not Path(name).stem or re.search(r'[<>"|?*\x00-\x1f]', name):
        raise CampaignError(f"'{name}' cannot name a file.", "Use letters, digits, - and _.")
    path = _paths_for(name)[0]
    if found := _campaigns_named(name) or [each for each in _existing(name) if each == path]:
        raise CampaignError("That campaign exists already.", "Choose another name.", found[0])
    check_portable(path)  # on any system, as the folder may be shared with Windows
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_file(path, read_text(source))
    return path


def is_uncopied_example(name: str) -> bool:
    """Whether the name is that of a built-in example, and of no campaign here."""
    return name in EXAMPLES and not _campaigns_named(name)


def from_environment() -> str | None:
    """The campaign named by the variable CAMPAIGN, if that is set."""
    return os.environ.get("CAMPAIGN") or None
