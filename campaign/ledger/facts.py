"""What can be recorded of a run and later replaced, as separate facts that a merge compares.

Notes and attachments only add up, so they are not among them.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from campaign.domain import Experiment, Observation
from campaign.ledger import events as ev
from campaign.ledger.events import Event
from campaign.ledger.history import Term, fact_name, weighing_in_words
from campaign.ledger.state import State

REASON = "as merged"


class Fact(NamedTuple):
    """One thing about a run. `name` is the outcome, the variable or the date, if it has one."""

    kind: ev.FactKind
    name: str = ""


Facts = dict[Fact, Any]
"""A run's value for each fact that it has."""
STATUS, WEIGHED, LABEL = Fact("status"), Fact("weighed"), Fact("labelled")


@dataclass(frozen=True)
class Weighing:
    """What was really made: grams by material, or else the inputs that a table gave."""

    amounts: Mapping[str, Any]
    is_grams: bool


def facts_of(run: Experiment | None) -> Facts:
    """What is on record for a run. One that is set aside still has its results."""
    if run is None:
        return {}
    facts: Facts = {Fact("result", name): result for name, result in run.results.items()}
    facts |= {Fact("actual", name): value for name, value in run.actual.items()}
    if run.weighed_g or run.inputs != run.planned:
        facts[WEIGHED] = Weighing(run.weighed_g or run.inputs, bool(run.weighed_g))
    texts = {
        STATUS: "" if run.status in ("waiting", "measured") else run.status,
        LABEL: run.label,
        Fact("dated", "made_on"): run.made_on,
        Fact("dated", "measured_on"): run.measured_on,
    }
    return facts | {fact: text for fact, text in texts.items() if text}


def contents(fact: Fact, value: Any) -> Counter[str]:
    """What a value says, for comparing: a result's specimens in any order, or else one text."""
    if value is None:
        return Counter()
    if isinstance(value, Observation):
        if value.sd is None:
            return Counter(value.specimen_texts or [value.in_words()])
        return Counter([f"{value.mean:.9g} ± {value.sd:.9g} of {value.count}"])
    if isinstance(value, Weighing):
        amounts = {n: round(a, 9) if isinstance(a, float) else a for n, a in value.amounts.items()}
        return Counter([str(sorted(pair for pair in amounts.items() if pair[1]))])
    # Either way, the run does not count.
    return Counter(["discarded" if (fact, value) == (STATUS, "undone") else str(value)])


def agree(fact: Fact, one: Any, other: Any) -> bool:
    """Whether two values of a fact say the same. None is no value."""
    return contents(fact, one) == contents(fact, other)


def in_words(fact: Fact, value: Any, term: Term) -> str:
    """A fact with its value, or with None for none, such as 'Tg = 130.8' or 'no Tg'."""
    if fact == STATUS:
        return value or "counted"
    if value is None:
        return f"no {fact_name(*fact, term)}"
    if isinstance(value, Weighing):
        listed = ", ".join(f"{term(name)} {size}" for name, size in value.amounts.items() if size)
        return weighing_in_words(value.amounts) if value.is_grams else f"made with {listed}"
    text = value.in_words() if isinstance(value, Observation) else value
    return f"{term(fact.name)} = {text}" if fact.name else f"the label {text}"


def restating(
    run: Experiment, wanted: Facts, joined: State, versions: list[tuple[State, Experiment]]
) -> Iterator[Event]:
    """The events that make a run of the `joined` ledger have the `wanted` facts.

    `versions` are the run in each copy, with that copy's state.
    """
    has = facts_of(run)
    stale = [fact for fact in has | wanted if not agree(fact, has.get(fact), wanted.get(fact))]
    # A result for a run that is set aside would start it afresh, so its status is lifted first.
    restates_status = any(fact.kind in ("status", "result") for fact in stale)
    if restates_status and STATUS in has:
        yield ev.Cleared(id=run.id, fact="status", reason=REASON)
    for fact in (fact for fact in stale if fact != STATUS):
        if (value := wanted.get(fact)) is None:
            yield ev.Cleared(id=run.id, fact=fact.kind, name=fact.name, reason=REASON)
        elif isinstance(value, Observation):
            about = {"id": run.id, "outcome": fact.name, "unit": joined.settings.unit(fact.name)}
            yield ev.Result.of(value, **about, action="correct", reason=REASON)
        elif isinstance(value, Weighing):
            state, made = next(v for v in versions if facts_of(v[1]).get(fact) == value)
            inputs = state.with_settings(joined.declared).inputs(made)
            yield ev.Weighed(
                id=run.id,
                weighed_g=made.weighed_g,
                side_b_g=made.weighed_b_g,
                read_g=made.read_g,
                inputs=inputs,
                reason=REASON,
            )
        elif fact.kind == "actual":
            yield ev.Actual(id=run.id, settings={fact.name: value}, reason=REASON)
        elif fact.kind == "dated":
            yield ev.Dated(id=run.id, reason=REASON, **{fact.name: value})
        else:
            yield ev.Labelled(id=run.id, label=value, reason=REASON)
    if restates_status and (status := wanted.get(STATUS)):
        is_failed = status == "failed"
        yield ev.Remark(
            type="failed" if is_failed else "discarded", id=run.id, text="", reason=REASON
        )
