"""Renaming a campaign, so that its ledger and those who learn from it come along, or nothing does.

A note beside the campaign says what is under way, so that a renaming that was cut short is finished
later. It then stays, and leads from the old name, as printed on labels, to the new one. Attachments
stay where they are: the ledger has their paths.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from campaign.api.locate import archive_note, ledger_of
from campaign.errors import CampaignError
from campaign.files import read_text, replace_file, writing
from campaign.ledger import lock
from campaign.spec.entries import key_as_written, named
from campaign.web.services.editing.documents import Document, write_all
from campaign.web.services.editing.shelves import as_listed, path_from

UNDER_WAY, DONE = ".renaming", ".renamed"


def _note(old: Path, ending: str) -> Path:
    return old.with_name(f".{old.name}{ending}")


def _noted(folder: Path, ending: str) -> Iterator[tuple[Path, Path]]:
    """The old and the new path of each campaign file that such a note in the folder is about."""
    for note in sorted(folder.glob(f".?*{ending}")):
        with suppress(CampaignError, ValueError):
            old = note.with_name(note.name[1:].removesuffix(ending))
            yield old, old.with_name(read_text(note).strip())


def new_names(folder: Path) -> dict[Path, Path]:
    """Where each campaign file that was renamed in this folder went, by its former path."""
    went, found = dict(_noted(folder, DONE)), {}
    for old, new in went.items():
        for _ in went:  # it may have been renamed again
            new = new if new.exists() else went.get(new, new)
        found[old] = new
    return {old: new for old, new in found.items() if new.exists() and not old.exists()}


def sources_of(learner: Path) -> dict[str, Path]:
    """The files that a campaign file learns from, by what it writes; none if it cannot be read."""
    with suppress(CampaignError, ValueError):
        listed = named(Document.read(learner).data, "learn_from")
        return {each: path_from(learner.parent, each) for each in listed}
    return {}


def _follow(learner: Path, old: Path, new: Path, undo: ExitStack) -> None:
    """Have a campaign that learns from the file at `old` learn from that at `new`."""
    if old in (sources := sources_of(learner)).values():
        listed = [as_listed(learner.parent, new) if p == old else n for n, p in sources.items()]
        before = Document.read(learner)
        after = before.with_data(before.data | {key_as_written(before.data, "learn_from"): listed})
        write_all([(before, after)], undo)


def _is_another(new: Path, old: Path) -> bool:
    """Whether there is a file at `new`, other than that at `old` under other capitals."""
    return new.exists() and not (old.exists() and new.samefile(old))


def _move(old: Path, new: Path, undo: ExitStack) -> None:
    if old.exists():
        with writing(old):
            old.rename(new)
        undo.callback(new.rename, old)


def _carry_out(old: Path, new: Path, others: Sequence[Path], undo: ExitStack) -> None:
    """Do what is left to do. A ledger without its file lets nothing be written in between."""
    for place in (ledger_of, Path, archive_note):
        if not _is_another(place(new), place(old)):
            _move(place(old), place(new), undo)
    for learner in others:
        _follow(learner, old, new, undo)
    with writing(old):
        _note(old, UNDER_WAY).replace(_note(old, DONE))


@contextmanager
def _locked(old: Path, new: Path) -> Iterator[None]:
    # Where capitals make no difference, two such names would have one lock.
    ledgers = {path.name.casefold(): ledger_of(path) for path in (new, old)}
    with ExitStack() as locks:
        for name in sorted(ledgers):
            locks.enter_context(lock.locked(ledgers[name].resolve()))
        yield


def rename(old: Path, new: Path, others: Sequence[Path]) -> None:
    """Move the campaign file `old` to `new` beside it, once nobody is writing to its ledger.

    The campaign files `others` that learn from it follow. If this raises CampaignError, all is
    as it was.
    """
    with _locked(old, new), ExitStack() as undo:
        is_taken = _is_another(new, old) or _is_another(ledger_of(new), ledger_of(old))
        if is_taken or not old.exists():
            raise CampaignError("Somebody has just changed the campaigns here.", "Look again.")
        replace_file(note := _note(old, UNDER_WAY), new.name)
        undo.callback(note.unlink)
        _carry_out(old, new, others, undo)
        undo.pop_all()


def finish_renamings(folder: Path, campaigns: Callable[[], Sequence[Path]]) -> None:
    """Finish any renaming in this folder that a crash cut short. `campaigns` lists their files."""
    for old, new in _noted(folder, UNDER_WAY):
        with suppress(CampaignError), _locked(old, new):
            if _note(old, UNDER_WAY).exists():
                _carry_out(old, new, [each for each in campaigns() if each != old], ExitStack())
