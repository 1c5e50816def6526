"""The plugins' analyses as the tasks that the page offers, run on uploaded files."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from campaign.analyses.findings import Findings, analyse
from campaign.analyses.reading import missing, read_inputs
from campaign.document import Block, Document, Grid, Note, Plot, Section
from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Analysis, Command, Task
from campaign.extensions.inputs import Input, inputs_of
from campaign.files import confined_to
from campaign.remedies import Field, Message, Remedy
from campaign.terminal import transcript

MOST_PLOTS = 40
MOST_ANSWERS = 8  # more are read better in the document's tables
LEAVES_THE_FOLDER = re.compile(r"^\s*([/\\~]|[A-Za-z]:[/\\])|\.\.[/\\]")
Files = Mapping[str, Sequence[Path]]


@dataclass(frozen=True)
class Offer:
    """A task, with its analysis and that one's entry point, such as 'analyze.dma'."""

    task: Task
    analysis: Analysis
    command: str

    @property
    def inputs(self) -> dict[str, Input]:
        """The inputs that its form has, by option."""
        every = inputs_of(self.analysis.inputs).items()
        return {option: each for option, each in every if each.setting.group not in self.task.omits}

    @property
    def takes(self) -> dict[str, Input]:
        """The inputs that take another analysis's file, by its kind."""
        return {each.setting.takes: each for each in self.inputs.values() if each.setting.takes}

    @property
    def builds_on(self) -> str:
        """The kind of saved file that it cannot do without; '' if it starts from raw data."""
        needed = (
            k for k, each in self.takes.items() if each.is_required and not each.takes_several
        )
        return next(needed, "")

    def groups(self, files: Files) -> dict[str, list[Input]]:
        """Its inputs by the title that folds them away; '' for the everyday ones, which are first.

        One that has `files` is never folded away, so that a file which came along is seen.
        """
        groups: dict[str, list[Input]] = {"": []}
        for option, each in self.inputs.items():
            is_shown = option in self.task.asks or option in files
            groups.setdefault("" if is_shown else each.setting.group, []).append(each)
        return groups

    def run(self, typed: Mapping[str, str], files: Files) -> Findings:
        """Analyse the uploaded `files` with what was `typed`, both by option.

        Nothing outside the files' folders can be read. A refusal is returned, not raised, and one
        that is about a file has the file's option as its `field`.
        """
        typed = {option: text for option, text in typed.items() if option in self.inputs}
        folders = {path.parent for each in files.values() for path in each}
        try:
            inputs: object = read_inputs(self.analysis.inputs, typed, files, may_name_files=False)
            for option in (each for each in self.task.needs if each not in typed):
                raise missing(self.inputs[option])
            with confined_to(*folders):
                found = analyse(self.command, inputs)
        except CampaignError as error:
            found = Findings(Document("", []), {}, refusal=error)
        saved = found.saved
        for folder in folders:  # it leaves the server, whose folders are no one's business
            saved = saved and saved.replace(json.dumps(f"{folder}{os.sep}")[1:-1], "")
        refusal = found.refusal and _at_its_file(found.refusal, files)
        answers = found.answers if len(found.answers) <= MOST_ANSWERS else ()
        cautions = [*found.cautions, *(kept.warnings if (kept := transcript.get()) else ())]
        return replace(
            found,
            document=_to_show(found),
            answers=answers,
            cautions=cautions,
            saved=saved,
            refusal=refusal,
        )

    def given_in_words(self, typed: Mapping[str, str], files: Files) -> str:
        """What a result was worked out from, for paper, where the form is not seen."""
        names = {option: ", ".join(path.name for path in own) for option, own in files.items()}
        given = {**typed, **names}
        return " ".join(f"{e.label}: {given[o]}." for o, e in self.inputs.items() if o in given)

    def report(self, found: Findings, given_in_words: str) -> Document:
        """The findings as a document that stands alone, and names settings by their titles."""

        def title(piece: Field | Remedy) -> str:
            option = piece.name if isinstance(piece, Field) else piece.field
            name = f"“{each.setting.title if (each := self.inputs.get(option)) else option}”"
            if isinstance(piece, Field):
                return name
            if piece.command:
                return "use another analysis"
            verb = "clear" if piece.leave_out else "set"
            return f"{verb} {name} to {piece.value}" if piece.value else f"{verb} {name}"

        def worded(block: Block) -> Block:
            if isinstance(block, Note):
                return Note(Message(block.text).worded(title))
            return block.worded(title) if isinstance(block, Message) else block

        rows = [[each.title, each.value, each.remark] for each in found.answers]
        first: list[Block] = [
            *([Grid(["Result", "Value", "Remark"], rows)] if rows else []),
            *map(Note, found.cautions),
        ]
        sections = [
            replace(each, blocks=list(map(worded, each.blocks)))
            for each in (Section("", first), *found.document.sections)
        ]
        return Document(self.task.title, sections, f"{given_in_words} {found.document.subtitle}")


def _at_its_file(error: CampaignError, files: Files) -> CampaignError:
    place = str(error.place)
    holders = (name for name, own in files.items() if any(place.startswith(str(p)) for p in own))
    return error.at(field=next(holders, ""))


def _to_show(found: Findings) -> Document:
    """The document with no more plots than are worth waiting for; of a refusal, those alone."""
    document, plots = found.document, found.document.plots
    if found.refusal:
        return replace(document, sections=[Section("What was read", plots[:MOST_PLOTS])])
    if not (extra := set(map(id, plots[MOST_PLOTS:]))):
        return document
    sections = [
        replace(each, blocks=[block for block in each.blocks if id(block) not in extra])
        for each in document.sections
    ]
    note = (
        f"The first {MOST_PLOTS} of {len(plots)} plots are shown. For the rest, give fewer files."
    )
    return replace(document, sections=[*sections, Section("", [note])])


def offers() -> dict[str, Offer]:
    """The tasks of all installed analyses, by name. Broken plugins are left out."""
    return {
        task.name: Offer(task, declared, command)
        for command, declared in registry.loadable(Command).items()
        if isinstance(declared, Analysis)
        for task in declared.tasks
    }


def maker_of(kind: str) -> Offer | None:
    """The task that saves this kind of file, such as 'cure model'; None if none is installed."""
    return next((each for each in offers().values() if kind and each.analysis.saves == kind), None)


def inputs_of_measurement(name: str) -> dict[str, Input]:
    """The inputs, by option, of the analysis that has a measurement's name; none if none has."""
    offer = offers().get(name)
    return offer.inputs if offer else {}


def plots_of_measurement(
    name: str, paths: Sequence[Path], options: Mapping[str, str]
) -> list[Plot]:
    """The plots of the analysis that has a measurement's name, for `record`'s files and options."""
    if not (offer := offers().get(name)):
        return []
    files = {
        option: [path for path in paths if path.name == options.get(option)]
        for option, each in offer.inputs.items()
        if each.takes_file
    }
    typed = {option: text for option, text in options.items() if not files.get(option)}
    files[next(iter(files))] = [path for path in paths if path.name not in options.values()]
    return offer.run(typed, files).document.plots


def resolve_uploads(
    paths: Sequence[Path], options: Mapping[str, str]
) -> tuple[list[Path], dict[str, str]]:
    """Let options name uploaded files, such as a blank run, and no other files.

    Returns the `paths` that no option names, and the options with each such name made a path. An
    option that looks like a path out of the upload raises CampaignError.
    """
    by_name = {path.name: path for path in paths}
    for name, value in options.items():
        if value not in by_name and LEAVES_THE_FOLDER.search(value):
            raise CampaignError(
                "Only uploaded files can be used here.",
                "Upload it with the others, and give just its name.",
                field=name,
            )
    rest = [path for path in paths if path.name not in options.values()]
    return rest, {name: str(by_name.get(value, value)) for name, value in options.items()}
