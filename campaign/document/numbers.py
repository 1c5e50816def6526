"""Numbers as they are printed: alone, down a column, and as a chance."""

import math
from collections.abc import Iterable

MOST_EXTRA_DECIMALS = 3  # that a column's small numbers may add to what its largest needs


def number(value: float | None, decimals: int | None = None) -> str:
    """Format a `value` with fixed `decimals`, or else to four significant digits.

    From 1,000 to ten million, all whole digits are kept. None, NaN and infinity give a dash.
    """
    if value is None or not math.isfinite(value):
        return "-"
    if decimals is not None:
        return f"{value:z.{decimals}f}"
    return f"{value:.0f}" if 1e3 <= abs(value) < 1e7 else f"{value:z.4g}"


def _decimals(value: float, significant: int) -> int:
    """How many decimals show this many significant digits of a number other than 0."""
    return significant - 1 - int(f"{value:.{significant - 1}e}".partition("e")[2])


def same_digits(values: Iterable[float | str | None], significant: int = 4) -> list[str]:
    """Format a column of `values` with the same decimals in each: 96.0, 131.2, 104.5.

    The largest has up to `significant` digits, the smallest at least two, and no decimal is shown
    that is 0 in all of them. Text, such as '>240' or a rating, stays as it is. None, NaN and
    infinity give a dash. Very large or very small numbers are all given as powers of ten.
    """
    cells = list(values)
    sizes = [abs(v) for v in cells if not isinstance(v, str) and v and math.isfinite(v)]
    if sizes and not 1e-4 <= max(sizes) < 1e7:
        form = f".{max(significant - 2, 1)}e"
    else:
        needed = max(_decimals(max(sizes, default=1), significant), 0)
        most = needed + MOST_EXTRA_DECIMALS
        small = (_decimals(size, min(significant, 2)) for size in sizes)
        decimals = max([needed, *(min(each, most) for each in small if each <= most + 1)])
        while decimals and all(round(s, decimals) == round(s, decimals - 1) for s in sizes):
            decimals -= 1
        form = f"z.{decimals}f"

    def cell(value: float | None) -> str:
        if value is None or not math.isfinite(value):
            return number(value)
        text = format(value, form)
        return number(value) if value and not float(text) else text  # a trace is not 0

    return [value if isinstance(value, str) else cell(value) for value in cells]


def odds(chance: float) -> str:
    """A chance from 0 to 1 in words. It is never 0 or 100 per cent, which no model knows."""
    return "under 1%" if chance < 0.01 else f"about {min(chance, 0.99):.0%}"
