"""Numbers, counts and predictions in words."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from campaign.document import number

if TYPE_CHECKING:
    from campaign.models.base import Doubt


def shown(value: float | str | None) -> str:
    """A number, a limit such as >240, or a word."""
    return value if isinstance(value, str) else number(value)


def amount(value: float | str | None, unit: str) -> str:
    is_word = isinstance(value, str) and not value.startswith((">", "<"))
    return f"{shown(value)} {'' if is_word else unit}".strip()


def rough(value: float | None) -> str:
    """An error or a margin, to the two digits that it is good for."""
    return "-" if value is None else number(float(f"{value:.2g}"))


def counted(count: int, thing: str, things: str = "") -> str:
    return f"{count} {thing if count == 1 else things or f'{thing}s'}"


def odds(chance: float) -> str:
    """Never 0 or 100 per cent, which no model knows."""
    return "under 1%" if chance < 0.01 else f"about {min(chance, 0.99):.0%}"


def predicted_in_words(predicted: Mapping[str, Any], unit: str = "", *, brief: bool = False) -> str:
    """One outcome's `mean` with its interval, or a rating's chances."""
    if chances := predicted.get("chances"):
        likely = sorted((level for level in chances if chances[level] >= 0.05), key=chances.get)
        return ", ".join(f"{level} {min(chances[level], 0.99):.0%}" for level in reversed(likely))
    interval = f"{number(predicted['low'])} to {number(predicted['high'])}"
    return f"{amount(predicted['mean'], unit)} ({'' if brief else '95% interval '}{interval})"


def doubt_in_words(run: str, outcome: str, doubt: "Doubt") -> str:
    perhaps = "" if doubt.perhaps is None else f" Was it {doubt.perhaps:g}?"
    return (
        f"Experiment {run} has {outcome} = {doubt.value:g}, where the other results point to "
        f"{number(doubt.expected)}.{perhaps} The model doubts it, and leaves it out until it is "
        f"corrected or a repeat confirms it (next --repeat {doubt.id})."
    )
