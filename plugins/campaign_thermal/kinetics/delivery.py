"""How a cure command hands over its result: in the terminal, as a page, as JSON or as a file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from campaign.plugin.output import Document, print_json, say, show, write_page
from campaign_thermal.kinetics.saved import Saved


def deliver(
    document: Document,
    as_json: Mapping[str, Any] | None,
    html: Path | None,
    model: Saved | None = None,
    save: Path | None = None,
) -> None:
    """Print `as_json`, or with None the document; write the page to `html` and `model` to `save`.

    The files are written first, so that a failure prints no result.
    """
    if html:
        write_page(document, html)
    if model and save:
        model.write(save)
    if as_json is not None:
        print_json(as_json)
        return
    show(document)
    for path in filter(None, (html, save if model else None)):
        say(f"Wrote {path}")


def merged_notes(notes_by_run: Sequence[tuple[str, Sequence[str]]]) -> list[str]:
    """Each different note once, after the names of the runs that it concerns.

    `notes_by_run` holds the name and the notes of every run, also of those that have none.
    """
    names_by_note: dict[str, list[str]] = {}
    for name, notes in notes_by_run:
        for note in dict.fromkeys(notes):
            names_by_note.setdefault(note, []).append(name)
    return [
        f"{'All runs' if len(names) == len(notes_by_run) > 1 else ', '.join(names)}: " + note
        for note, names in names_by_note.items()
    ]
