"""A small chart of results for the terminal, in plain ASCII."""

import math
from collections.abc import Sequence
from itertools import accumulate

from campaign.document import number

HEIGHT, WIDTH = 8, 64


def progress_chart(values: Sequence[float], *, is_log: bool = False) -> str:
    """Draw results in their order, with a * for each new highest or lowest and an o for the rest.

    With `is_log`, heights follow the logarithm, and a 0 lies with the least of the others.
    """
    least = min((value for value in values if value > 0), default=1.0)
    heights = [math.log(max(value, least)) for value in values] if is_log else values
    top, spread = max(heights), max(heights) - min(heights)
    width = min(WIDTH, 2 * len(values) - 1)
    cells = [[" "] * width for _ in range(HEIGHT)]
    lowest, highest = list(accumulate(values, min)), list(accumulate(values, max))
    for i, height in enumerate(heights):
        row = round((top - height) / (spread or 1) * (HEIGHT - 1))
        column = round(i * (width - 1) / max(len(values) - 1, 1))
        if i > 0 and not lowest[i - 1] <= values[i] <= highest[i - 1]:
            cells[row][column] = "*"
        elif cells[row][column] == " ":
            cells[row][column] = "o"
    labels = [number(max(values)), *[""] * (HEIGHT - 2), number(min(values))]
    lines = [
        f"{label:>9} |{''.join(row)}".rstrip() for label, row in zip(labels, cells, strict=True)
    ]
    legend = f"results 1 to {len(values)}; * is a new highest or lowest"
    if is_log:
        legend += "; log scale"
    return "\n".join([*lines, f"{'':>9} +{'-' * width}", f"{'':>11}{legend}"])
