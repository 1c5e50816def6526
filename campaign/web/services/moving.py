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
from campaign.spec.entries import get, key_as_written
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


def _learning_from(learner: Path, old: Path, new: Path) -> list[tuple[Document, Document]]:
    """A campaign's file as it is and as it is to be, if it learns from the one at `old`."""
    try:
        document = Document.read(learner)
        listed = get(document.data, "learn_from") or []
    except CampaignError:
        return []  # it names nothing until it is mended
    before = [listed] if isinstance(listed, str) else listed
    after = [
        as_listed(learner.parent, new) if path_from(learner.parent, str(each)) == old else each
        for each in before
    ]
    changed = document.data | {key_as_written(document.data, "learn_from"): after}
    return [(document, document.with_data(changed))] if after != before else []


def _move(old: Path, new: Path, undo: ExitStack) -> None:
    if old.exists():
        with writing(old):
            old.rename(new)
        undo.callback(new.rename, old)


def _carry_out(old: Path, new: Path, others: Sequence[Path], undo: ExitStack) -> None:
    """Do what is left to do. A ledger without its file lets nothing be written in between."""
    for place in (ledger_of, Path, archive_note):
        if not place(new).exists() or old.name.casefold() == new.name.casefold():
            _move(place(old), place(new), undo)
    for learner in others:
        write_all(_learning_from(learner, old, new), undo)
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
        is_taken = any(
            p(new).exists() and not p(new).samefile(p(old)) if p(old).exists() else p(new).exists()
            for p in (Path, ledger_of)
        )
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
