"""What stands in for the lab: a table of results, or a Python function."""

import inspect
import math
import runpy
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from campaign.domain import Inputs, Observation
from campaign.errors import CampaignError
from campaign.exchange.mapping import Amounts, mapping_of
from campaign.exchange.reading import TableReading
from campaign.exchange.results import read_results
from campaign.exchange.typed import check_held
from campaign.spec import Settings

Values = dict[str, Any]
"""As they would be typed. Empty if the run failed."""


def _key(inputs: Inputs) -> tuple:
    return tuple(round(v, 9) if isinstance(v, float) else v for v in inputs.values())


def _together(repeats: list[Observation]) -> float | str:
    """The mean of exact numbers, all the ratings, or else the first as it was said."""
    if all(each.specimens and not each.sign for each in repeats):
        return fmean(each.mean for each in repeats)
    return "; ".join(rating for each in repeats for rating in each.ratings) or repeats[0].as_value


class TableTruth:
    """A table of results as the lab.

    Its distinct formulations become the candidates, and repeats are averaged.
    """

    def __init__(
        self, settings: Settings, path: Path, amounts: Amounts | None, columns: Mapping[str, str]
    ) -> None:
        repeats: dict[tuple, dict[str, list[Observation]]] = defaultdict(lambda: defaultdict(list))
        inputs: dict[tuple, Inputs] = {}
        said = mapping_of(columns, amounts=amounts)
        reading = TableReading(settings, path, said=said, can_ask=False)
        for row in read_results(settings.space, reading).rows:
            if row.inputs and (row.results or row.status == "failed"):
                try:
                    check_held(settings.space, row.inputs)
                except CampaignError as error:
                    raise error.at(row.place) from None
                chosen = {n: v for n, v in row.inputs.items() if n not in settings.space.observed}
                inputs.setdefault(key := _key(chosen), chosen)
                for name, result in row.results.items():
                    repeats[key][name].append(result)
        self.left_out = reading.table.left_out
        if not inputs:
            raise CampaignError("The table has no formulation with a result.", "Check it.", path)
        self.candidates: list[Inputs] | None = list(inputs.values())
        self.values = {k: {name: _together(v) for name, v in repeats[k].items()} for k in inputs}

    def measure(self, inputs: Inputs, rng: np.random.Generator) -> Values:
        """The table's results for one of its formulations, by outcome."""
        return self.values[_key(inputs)]


@dataclass
class FunctionTruth:
    """A Python function as the lab.

    It is called as `function(inputs)`, or as `function(inputs, rng)` for seeded noise. It gives a
    result, a mapping of outcomes and observed variables, or None for a failure.
    """

    function: Callable[..., Any]
    first_outcome: str
    candidates: list[Inputs] | None

    def measure(self, inputs: Inputs, rng: np.random.Generator) -> Values:
        """The function's results for a formulation, by name. Raises CampaignError if it raises."""
        try:
            wants_rng = "rng" in inspect.signature(self.function).parameters
            answer = self.function(dict(inputs), **({"rng": rng} if wants_rng else {}))
            named = answer if isinstance(answer, Mapping) else {self.first_outcome: answer}
            said = {
                n: v if isinstance(v, str) else float(v) for n, v in named.items() if v is not None
            }
            return {n: v for n, v in said.items() if isinstance(v, str) or math.isfinite(v)}
        except Exception as error:
            raise CampaignError(
                f"The truth function failed on {inputs} ({type(error).__name__}: {error}).",
                "It takes the inputs as a dict, and returns a number or a dict of outcomes.",
            ) from error


def function_in(reference: str) -> Callable[..., Any] | None:
    """The function that FILE.py:NAME or FILE.py (its `truth`) names; None for any other file."""
    file, found, name = reference.rpartition(".py")
    if not found or name[:1] not in ("", ":"):
        return None
    try:
        return runpy.run_path(file + found)[name[1:] or "truth"]
    except Exception as error:
        raise CampaignError(
            f"No function could be loaded ({type(error).__name__}: {error}).",
            "Name it as FILE.py:FUNCTION.",
            file + found,
        ) from error


Truth = TableTruth | FunctionTruth
