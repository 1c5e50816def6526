"""Typing errors: what may have been meant, and how far off a result must be to be doubted."""

from collections.abc import Iterator

FEWEST_TO_DOUBT = 5  # results
BEYOND_BELIEF, IF_A_SLIP_EXPLAINS_IT = 8, 4  # standard deviations from a model without it
SLIP_FITS = 2  # standard deviations from that model, for what may have been meant
MOVED_POINT, WRONG_PREFIX, LOST_SIGN = (0.1, 10, 0.01, 100), (0.001, 1000), (-1,)
"""The factors that mend each kind of slip, the likeliest first."""


def likely_value(value: float, low: float, high: float) -> float | None:
    """What was meant, if a decimal point, prefix or sign would put `value` from `low` to `high`."""
    mended = (value * factor for factor in (*MOVED_POINT, *WRONG_PREFIX, *LOST_SIGN))
    return next((each for each in mended if value and low <= each <= high), None)


def as_meant(value: float) -> Iterator[float]:
    """What may have been meant: a moved decimal point, a lost sign, or two digits swapped."""
    yield from (value * factor for factor in (*MOVED_POINT, *LOST_SIGN))
    text = f"{value:.10g}"
    for i in range(len(text) - 1):
        if text[i : i + 2].isdigit():
            yield float(text[:i] + text[i + 1] + text[i] + text[i + 2 :])
