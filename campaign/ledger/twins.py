"""Runs that came into two copies of a ledger separately, as when both imported one sheet."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cache
from itertools import product

from campaign.domain import Experiment, Inputs
from campaign.ledger.state import State

Runs = list[Experiment]


def _is_imported(run: Experiment) -> bool:
    return run.strategy == "imported"


def _rounded(values: Inputs, digits: int) -> Hashable:
    pairs = ((n, round(v, digits) if isinstance(v, float) else v) for n, v in values.items())
    return frozenset(pair for pair in pairs if pair[1])


def _by_inputs(state: State, run: Experiment) -> Hashable:
    return _rounded(run.planned if _is_imported(run) else run.inputs, 6)


def _by_masses(state: State, run: Experiment) -> Hashable:
    """The same grams have another index in a copy that has opened another lot."""
    if not (state.can_express(run) and (recipe := state.as_made(run, planned=_is_imported(run)))):
        return _by_inputs(state, run)
    total, inputs = sum(recipe.grams.values()), state.inputs(run, planned=_is_imported(run))
    shares: Inputs = {name: grams / total for name, grams in recipe.grams.items()}
    return _rounded(shares | {name: inputs[name] for name in state.settings.space.variables}, 4)


def _label(run: Experiment) -> Iterable[Hashable]:
    return [run.label.casefold()] if run.label else []


def _first_results(run: Experiment) -> Iterable[Hashable]:
    first = {name: result.in_words() for name, result in reversed(run.past_results)}
    return [frozenset(first.items())] if first or "failed" in run.past_statuses else []


def _specimens(run: Experiment) -> set[tuple[str, str]]:
    """Each specimen that the run has ever had, with its outcome."""
    return {
        (name, text)
        for name, result in run.past_results
        for text in result.specimen_texts or [result.in_words()]
    }


def _numbers(run: Experiment) -> Iterable[Hashable]:
    return dict.fromkeys((name, v) for name, result in run.past_results for v in result.specimens)


def _table(run: Experiment) -> Iterable[Hashable]:
    return [run.table_sha256] if run.table_sha256 else []


def _contradict(one: Experiment, other: Experiment) -> bool:
    """Whether a name, a date, a lot or an outcome's results show two runs to be repeats."""
    pairs = [
        (one.label.casefold(), other.label.casefold()),
        (one.made_on, other.made_on),
        (one.measured_on, other.measured_on),
        *((lot, other.stated_lots.get(name, "")) for name, lot in one.stated_lots.items()),
    ]
    agreed = {name for name, _ in _specimens(one) & _specimens(other)}
    return any(a and b and a != b for a, b in pairs) or bool(
        (one.results.keys() & other.results.keys()) - agreed
    )


def twins(ours: State, our_runs: Runs, theirs: State, their_runs: Runs) -> dict[int, int]:
    """Our ID for each of `their_runs` that is one of `our_runs`.

    Twins have one formulation, and one label, the same results or one file. At least one was
    imported: runs that two people issued or typed are repeats. Each run has one twin at most, so a
    sheet's own repeats stay apart.
    """
    found: dict[int, int] = {}
    taken: set[int] = set()
    if not (our_runs and their_runs and any(map(_is_imported, [*our_runs, *their_runs]))):
        return found
    our_key, their_key = _formulations(ours), _formulations(theirs)
    for marks, by in product((_label, _first_results, _numbers, _table), (_by_inputs, _by_masses)):
        free = [(run, marks(run)) for run in our_runs if run.id not in taken]
        sought = [(run, marks(run)) for run in their_runs if run.id not in found]
        # Working out masses is slow, so it is left to the runs that could be twins at all.
        common = {m for _, each in free for m in each} & {m for _, each in sought for m in each}
        candidates: defaultdict[Hashable, dict[int, Experiment]] = defaultdict(dict)
        for run, its_marks in free:
            for mark in filter(common.__contains__, its_marks):
                candidates[mark, our_key(by, run.id)][run.id] = run
        for run, its_marks in sought:
            keys = [(mark, their_key(by, run.id)) for mark in its_marks if mark in common]
            matches = (
                (key, other.id)
                for key in keys
                for other in candidates[key].values()
                if other.id not in taken
                and (_is_imported(run) or _is_imported(other))
                and (marks is _label or not _contradict(run, other))
            )
            if match := next(matches, None):
                key, found[run.id] = match
                taken.add(candidates[key].pop(found[run.id]).id)
    return found


def _formulations(state: State) -> Callable[..., Hashable]:
    return cache(lambda by, id: by(state, state.experiments[id]))
