"""A small chart of results for the terminal, in plain ASCII."""

from collections.abc import Sequence
from itertools import accumulate

from campaign.document import number

HEIGHT, WIDTH = 8, 64


def progress_chart(values: Sequence[float]) -> str:
    low, high = min(values), max(values)
    width = min(WIDTH, 2 * len(values) - 1)
    cells = [[" "] * width for _ in range(HEIGHT)]
    lowest, highest = (list(accumulate(values, pick)) for pick in (min, max))
    for mark in "o*":
        for i, value in enumerate(values):
            is_record = i > 0 and not lowest[i - 1] <= value <= highest[i - 1]
            if is_record == (mark == "*"):
                level = round((high - value) / ((high - low) or 1) * (HEIGHT - 1))
                cells[level][round(i * (width - 1) / max(len(values) - 1, 1))] = mark
    labels = [number(high), *[""] * (HEIGHT - 2), number(low)]
    lines = [
        f"{label:>9} |{''.join(row)}".rstrip() for label, row in zip(labels, cells, strict=True)
    ]
    legend = f"results 1 to {len(values)}; * is a new highest or lowest"
    return "\n".join([*lines, f"{'':>9} +{'-' * width}", f"{'':>11}{legend}"])
