"""A task's form as it is filled in, and what it carries from one task to the next.

All of it is in the page's address, so Back, a reload and a second tab need nothing of the server
but the uploads.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Self
from urllib.parse import parse_qsl, urlencode

from campaign.analyses.findings import Findings, Step
from campaign.web.services.analyses import Offer, offers

TYPED, UPLOAD, CARRIED, EARLIER = "option.", "upload.", "carried.", "earlier."
_PLAIN_STEP = Step("", "")


def _under(prefix: str, query: Mapping[str, str]) -> dict[str, str]:
    named = ((key, value.strip()) for key, value in query.items() if key.startswith(prefix))
    return {key.removeprefix(prefix): value for key, value in named if value}


def _prefixed(prefix: str, values: Mapping[str, str]) -> dict[str, str]:
    return {prefix + name: value for name, value in values.items()}


@dataclass(frozen=True)
class Draft:
    """What is `typed` in a task's form, and the keys of its `uploads`, both by option.

    `carried` has the keys of the files that earlier steps saved, by their kind. `earlier` has the
    forms of those steps as queries, by their analysis's command, to fill in again on a return.
    """

    offer: Offer
    typed: Mapping[str, str] = field(default_factory=dict)
    uploads: Mapping[str, str] = field(default_factory=dict)
    carried: Mapping[str, str] = field(default_factory=dict)
    earlier: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def read(cls, offer: Offer, query: Mapping[str, str]) -> Self:
        """The draft in an address or a sent form. What its form has no field for is dropped."""
        typed, uploads = (
            {option: text for option, text in _under(each, query).items() if option in offer.inputs}
            for each in (TYPED, UPLOAD)
        )
        return cls(offer, typed, uploads, _under(CARRIED, query), _under(EARLIER, query))

    @property
    def unseen(self) -> dict[str, str]:
        """The part of its query that the form keeps in hidden fields."""
        along = _prefixed(CARRIED, self.carried) | _prefixed(EARLIER, self.earlier)
        return _prefixed(UPLOAD, self.uploads) | along

    @property
    def query(self) -> dict[str, str]:
        """All of it, as `read` takes it."""
        return _prefixed(TYPED, self.typed) | self.unseen

    def _remembered(self) -> dict[str, str]:
        """`earlier` with this form last. It keeps what the analysis's other tasks alone ask for."""
        command, inputs = self.offer.command, self.offer.inputs
        before = dict(parse_qsl(self.earlier.get(command, "")))
        rest = {key: text for key, text in before.items() if key.partition(".")[2] not in inputs}
        own = _prefixed(TYPED, self.typed) | _prefixed(UPLOAD, self.uploads)
        others = {name: query for name, query in self.earlier.items() if name != command}
        return others | {command: urlencode(rest | own | {"task": self.offer.task.name})}

    def onward(self, to: Offer, step: Step = _PLAIN_STEP, saved_key: str = "") -> "Draft":
        """The draft of another task, with the files so far and what was typed there before.

        The `step` to it may fill its fields in. `saved_key` is that of the file this task saved.
        """
        carried = {kind: key for kind, key in self.carried.items() if kind not in self.offer.takes}
        for kind, each in self.offer.takes.items():
            if key := self.uploads.get(each.option):
                carried[kind] = key
        if saved_key:
            carried[self.offer.analysis.saves] = saved_key
        earlier = self._remembered()
        then = Draft.read(to, dict(parse_qsl(earlier.get(to.command, ""))))
        taken = {each.option: carried[kind] for kind, each in to.takes.items() if kind in carried}
        typed, uploads = (
            {option: given[own] for own, option in step.passes.items() if own in given}
            for given in (self.typed, self.uploads)
        )
        typed = {**to.task.starts_with, **then.typed, **typed, **step.starts_with}
        return Draft(to, typed, {**then.uploads, **taken, **uploads}, carried, earlier)

    def next_steps(self, found: Findings, saved_key: str) -> list[tuple[str, "Draft"]]:
        """Why to go on to each task that can follow, with its draft.

        A task that the user left in order to make this file comes first.
        """
        steps, installed, kind = list(found.next_steps), offers(), self.offer.analysis.saves
        for query in self.earlier.values() if steps else ():
            name = dict(parse_qsl(query)).get("task", "")
            if name in installed and kind in installed[name].takes:
                own = next((each for each in steps if each.task == name), Step(name, ""))
                back = replace(own, why=f"Go on where you were, with this {kind}.")
                steps = [back, *(each for each in steps if each.task != name)]
        return [
            (each.why, self.onward(installed[each.task], each, saved_key))
            for each in steps
            if each.task in installed
        ]
