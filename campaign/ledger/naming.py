"""Which run the user means by a number or a name, and how to name one without doubt."""

from collections.abc import Mapping

from campaign.domain import Experiment
from campaign.errors import CampaignError

BY_ID, BY_LABEL = "id:", "label:"


def _number(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None


def id_and_label(name: int | str) -> tuple[int | None, str]:
    """The ID and the label in lower case that a name could be; None and '' where it is not one."""
    if not isinstance(name, str):
        return _number(str(name)), ""
    text = name.strip().casefold()
    if text.startswith(BY_LABEL):
        return None, text.removeprefix(BY_LABEL).strip()
    if text.startswith(BY_ID) and (id := _number(text.removeprefix(BY_ID).strip())) is not None:
        return id, ""
    return _number(text), text


class RunNames:
    """The IDs and labels of a campaign's runs. `labelled` is by source and label in lower case."""

    def __init__(
        self, runs: Mapping[int, Experiment], labelled: Mapping[tuple[str, str], Experiment]
    ) -> None:
        self._runs, self._labelled = runs, labelled
        self._numbered: dict[int, list[Experiment]] = {}
        """The lab's own runs whose label is a number, such as 3 or 003, by that number."""
        for (source, label), run in labelled.items():
            if not source and (number := _number(label)) is not None:
                self._numbered.setdefault(number, []).append(run)

    def _namesakes(self, id: int) -> list[Experiment]:
        return [run for run in self._numbered.get(id, ()) if run.id != id]

    def reference(self, run: Experiment) -> str:
        """What names the run in a command: its ID, as 'id:3' if 3 is also another's label."""
        return f"{BY_ID}{run.id}" if self._namesakes(run.id) else str(run.id)

    def find(self, name: int | str) -> Experiment:
        """The run with this ID or label; else CampaignError.

        An int is an ID. Text that is one run's ID and another's label is refused: 'id:3' and
        'label:3' say which. A label of the lab's own comes before the same label of a source.
        """
        id, label = id_and_label(name)
        found = [run for (_, each), run in self._labelled.items() if each == label]
        own = [run for run in found if not run.source]
        # No ID is ever printed with a leading zero, so 007 is the label where there is one.
        if id is not None and id in self._runs and not (own and label != str(id)):
            for other in self._namesakes(id) if label else ():
                raise CampaignError(
                    f"{label} could be run {self._runs[id].name}, or the sample labelled "
                    f"{other.label}, which is run {other.id}.",
                    f"Write {BY_ID}{id} for the first, or {BY_LABEL}{other.label} for the second.",
                )
            return self._runs[id]
        if len(found := own or found) == 1:
            return found[0]
        if found:
            ids = " and ".join(str(run.id) for run in found)
            raise CampaignError(
                f"Runs {ids} are labelled {found[0].label}.",
                f"Give the ID, such as {self.reference(found[0])}.",
            )
        waiting = ", ".join(run.name for run in self._runs.values() if run.status == "waiting")
        hint = f"Waiting: {waiting}." if waiting else "Get one with 'next', or 'import' your own."
        raise CampaignError(f"There is no run {str(name).strip()}.", hint)
