"""What an analysis returns, and the one way to call it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from campaign.document import Document, Note, Section
from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Command


@dataclass(frozen=True)
class Answer:
    """A main result, which the page shows first: Answer("Tg", "120.3 °C", "tan δ peak, 1 Hz")."""

    title: str
    value: str
    remark: str = ""


@dataclass(frozen=True)
class Step:
    """A task that can follow, by its name. It gets the file that was saved.

    `starts_with` fills in its fields, by option. `passes` gives it what this task was given, files
    too: {"files": "tables"} makes these 'files' its 'tables'.
    """

    task: str
    why: str
    starts_with: Mapping[str, str] = field(default_factory=dict)
    passes: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Findings:
    """All that an analysis found.

    `document` has the tables and plots, and `values` is what `--json` prints. `saved` is the JSON
    text of the file that its declaration `saves`; None if there is nothing to keep. An analysis
    raises CampaignError when it has no result, or returns it as `refusal` if its plots show why.
    """

    document: Document
    values: Mapping[str, Any]
    answers: Sequence[Answer] = ()
    cautions: Sequence[str] = ()
    saved: str | None = None
    next_steps: Sequence[Step] = ()
    refusal: CampaignError | None = None

    @property
    def with_cautions(self) -> Document:
        """The document, with the cautions as its last section."""
        last = Section("Take care", [Note(each) for each in self.cautions])
        return replace(self.document, sections=[*self.document.sections, last])


def analyse(command: str, inputs: object) -> Findings:
    """Run the Analysis whose entry point is `command`, such as 'analyze.dma', on its inputs."""
    function = registry.load(Command, command)
    with registry.naming_plugin_in_errors(Command, command):
        findings: Findings = function(inputs)
    return findings
