"""The notes of several runs, without repeats."""

from collections.abc import Sequence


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
