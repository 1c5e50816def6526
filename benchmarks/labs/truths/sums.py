"""Bookkeeping that the truths share."""

import numpy as np


def total(amounts, values):
    """The sum of amount times value, over the materials that `values` names."""
    return sum(amounts[name] * value for name, value in values.items())


def per(amounts, divisors):
    """Volumes from densities, or equivalents from equivalent weights."""
    return {name: amounts[name] / divisor for name, divisor in divisors.items()}


def shares(amounts, names):
    whole = sum(amounts[name] for name in names)
    return {name: amounts[name] / whole for name in names}


def onset(x, middle, width):
    """A smooth step from 0 to 1."""
    return 0.5 + 0.5 * np.tanh((x - middle) / width)


def lesser(a, b, width):
    """The smaller of two, with the corner rounded."""
    return (a + b - np.hypot(a - b, width)) / 2
