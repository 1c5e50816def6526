"""Rows that would pass for one more run: sums, means and targets."""

from campaign.tables.cells import GAPS, Cell, cell_text
from campaign.tables.header_rows import REQUIREMENT
from campaign.tables.headers import name_key

SUMMARY_WORDS = {"total", "totals", "grandtotal", "sum", "mean", "average", "avg", "median"}
"""A row that starts with one of these, as `name_key` spells it, sums up other rows."""
SPREAD_WORDS = {
    "min",
    "max",
    "minimum",
    "maximum",
    "range",
    "count",
    "sd",
    "std",
    "stdev",
    "stddev",
}
"""These mark a summary row only beside another: alone, one may be an operator or a sample."""


def is_requirement(row: list[Cell], labels: set[str]) -> bool:
    """Whether it is headed Target or Spec, and has a gap where a run would have its amounts."""
    texts = map(cell_text, row)
    first = next(filter(None, texts))
    is_headed = REQUIREMENT.fullmatch(first) and name_key(first) not in labels
    return bool(is_headed) and next(texts, "") in GAPS


def are_summaries(rows: list[list[Cell]], labels: set[str]) -> list[bool]:
    """For each row, whether it holds sums or means, which would pass for one more run."""
    known, words = (SUMMARY_WORDS | SPREAD_WORDS) - labels, [""]
    for row in rows:
        first = next(filter(None, map(cell_text, row)))
        word = name_key(first).rstrip(":") if first[0].isalpha() else ""
        words.append(word if word in known else "")
    # A word such as Min counts only beside another such word.
    return [
        word in SUMMARY_WORDS or bool(word and {before, after} - {word, ""})
        for before, word, after in zip(words, words[1:], [*words[2:], ""], strict=False)
    ]
