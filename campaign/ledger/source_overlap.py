"""The results that a logged source shares with imported runs, which must not count twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from campaign.domain import Experiment, Inputs
from campaign.ledger.events import SourceLogged

Run = tuple[Experiment, Inputs]


def _rounded(value: float | str | None) -> str | None:
    """A value as text, so that two roads to one number or limit agree."""
    if isinstance(value, str):
        return value.removesuffix(".0")
    return None if value is None else f"{value:.6g}"


def _keys(inputs: tuple, value: float | str, is_of_its_file: bool) -> Iterator[tuple]:
    """The ways to know a row, the surest first. In its own file, one half may be mended."""
    yield inputs, _rounded(value)
    if is_of_its_file:
        yield from ((None, _rounded(value)), (inputs, None))


def _without_runs(source: SourceLogged, outcome: str, runs: Sequence[Run]) -> list:
    """The source's column of an outcome, with None in each row that is one of the runs."""
    waiting = defaultdict(list)
    for run, inputs in runs:
        made = tuple(_rounded(inputs.get(name)) for name in source.inputs)
        for past in (past for name, past in run.past_results if name == outcome):
            for key in _keys(made, past.as_value, source.file in run.tables):
                waiting[key].append(run.id)
    values, claimed = list(source.results[outcome]), set[int]()
    rows = (tuple(map(_rounded, row)) for row in zip(*source.inputs.values(), strict=True))
    keys = [
        [] if value is None else list(_keys(row, value, is_of_its_file=True))
        for row, value in zip(rows, values, strict=True)
    ]
    for way in range(3):
        for row in (row for row, value in enumerate(values) if value is not None):
            ids = waiting.get(keys[row][way], [])
            while ids and values[row] is not None:
                if (id := ids.pop()) not in claimed:  # a run is one row, so true repeats stay
                    claimed.add(id)
                    values[row] = None
    return values


def beyond_runs(source: SourceLogged, runs: Sequence[Run]) -> SourceLogged:
    """The source without the results that these imported runs, each with its inputs, have had."""
    results = {outcome: _without_runs(source, outcome, runs) for outcome in source.results}
    return source.model_copy(update={"results": results})
