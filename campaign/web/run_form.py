"""A run's record as the fields of its form, and back."""

import re
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import parse_qsl

from flask import g, request

from campaign.api.attachments import Attachment
from campaign.domain.observation import UNMEASURABLE
from campaign.errors import CampaignError
from campaign.exchange.observations import with_sign
from campaign.web.forms import typed, uploaded
from campaign.web.services.run_record import (
    NOTES,
    SIZE,
    Boxes,
    Entry,
    Record,
    RunRecord,
    tidy_note,
)
from campaign.web.services.uploads import file_name
from campaign.web.site import lab, site

NEW_NOTE, KEPT_FILES, SENT_BEFORE = "note", "kept", "sent-before"
NAMED_FIELD = re.compile(r"(grams|actual|result|kind)\d*\.(.+)")


def drawn_record(now: RunRecord) -> Record:
    """The record that the form which was sent had shown.

    A page that Back has brought back whole says what it had sent before.
    """
    drawn = now.as_of(lab().files.events(), request.form.get("seen", now.state.rev, int)).stored
    if before := dict(parse_qsl(typed(SENT_BEFORE), keep_blank_values=True)):
        return now.after_own_save(drawn, filled_in(drawn, before))
    return drawn


def _boxes(entry: Entry, drawn: Boxes, sent: Mapping[str, str]) -> Boxes:
    boxes = [sent.get(entry.field(box), text) for box, text in enumerate(drawn or ("",))]
    while entry.field(len(boxes)) != entry.field() and entry.field(len(boxes)) in sent:
        boxes.append(sent[entry.field(len(boxes))])
    return tuple(boxes)


def _specimens(entry: Entry, drawn: Boxes, sent: Mapping[str, str]) -> Boxes:
    """An outcome's boxes, with what its list says: a limit's sign, or that it is unmeasurable."""
    boxes = [text.strip() for text in _boxes(entry, drawn, sent)]
    kind = sent.get(f"kind.{entry.name}", "")
    if kind in ("<", ">"):  # it is about what is new, if anything is
        stay = drawn if set(boxes) - {"", *drawn} else ()
        boxes = [text if text in stay else with_sign(kind, text) for text in boxes]
    return (*boxes, UNMEASURABLE) if kind == UNMEASURABLE else tuple(boxes)


def filled_in(drawn: Record, sent: Mapping[str, str]) -> dict[Entry, Boxes]:
    """The record that a form's fields state. A field that was not sent is as it was `drawn`."""
    record = {}
    for entry, boxes in drawn.items():
        if entry.kind == "result":
            record[entry] = _specimens(entry, boxes, sent)
        elif entry == NOTES:
            notes = [*_boxes(entry, boxes, sent), sent.get(NEW_NOTE, "")]
            record[entry] = tuple(map(tidy_note, notes))
        elif entry.kind == "grams":  # its blanks may be all that shows an unsteady balance
            record[entry] = _boxes(entry, boxes, sent)
        elif entry != SIZE or sent.get(SIZE.field(), "").strip():
            record[entry] = tuple(text.strip() for text in _boxes(entry, boxes, sent))
    return {**drawn, **record}


def check_all_have_a_place(now: RunRecord, sent: Mapping[str, str]) -> None:
    """Refuse a form with a value for what has been renamed or removed since it was drawn."""
    homeless = [
        f"{found[2]} = {text.strip()}"
        for name, text in sent.items()
        if text.strip()
        and (found := NAMED_FIELD.fullmatch(name))
        and ("result" if found[1] == "kind" else found[1], found[2]) not in now.stored
    ]
    if homeless:
        raise CampaignError(
            f"The setup has changed, and the form no longer has a box for {', '.join(homeless)}.",
            "Check that the form shows it under its new name, and save again.",
        )


def as_fields(now: RunRecord, record: Record) -> dict[str, str]:
    """The values of the form that shows a record. It reverses `filled_in`."""
    fields = {}
    for entry, boxes in record.items():
        if entry == NOTES and len(boxes) > len(now.stored[NOTES]):
            boxes, fields[NEW_NOTE] = boxes[:-1], boxes[-1]
        elif entry.kind == "result" and not now.state.settings.outcomes[entry.name].levels:
            fields[f"kind.{entry.name}"] = UNMEASURABLE if UNMEASURABLE in boxes else ""
            boxes = tuple("" if text == UNMEASURABLE else text for text in boxes)
        fields |= {entry.field(box): text for box, text in enumerate(boxes)}
    return fields


def chosen_files() -> list[Attachment]:
    """The files that were sent with the form, and those kept from its refusal."""
    if "chosen_files" not in g:
        g.chosen_files = [Attachment(file_name(name), data) for name, data in uploaded("attach")]
        if key := typed(KEPT_FILES):
            g.chosen_files += map(Attachment.read, site().uploads.files(key))
    return list(g.chosen_files)


def keep_chosen_files() -> tuple[str, list[str]]:
    """Store a refused form's files, which no browser sends again. Returns their key and names."""
    with suppress(CampaignError):
        chosen_files()
    files = [(each.name, each.content) for each in g.chosen_files]
    return site().uploads.store(files) if files else "", [name for name, _ in files]
