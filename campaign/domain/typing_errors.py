"""When a result lies too far from what the others predict to be believed."""

from collections.abc import Iterator

FEWEST_TO_DOUBT = 5  # results
BEYOND_BELIEF, IF_A_SLIP_EXPLAINS_IT = 8, 4  # standard deviations from a model without it
SLIP_FITS = 2  # standard deviations from that model, for what may have been meant


def as_meant(value: float) -> Iterator[float]:
    """What may have been meant: a moved decimal point, a lost sign, or two digits swapped."""
    yield from (value * 10, value / 10, value * 100, value / 100, -value)
    text = f"{value:.10g}"
    for i in range(len(text) - 1):
        if text[i : i + 2].isdigit():
            yield float(text[:i] + text[i + 1] + text[i] + text[i + 2 :])
