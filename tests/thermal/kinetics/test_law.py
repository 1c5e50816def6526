import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.kinetics_curves import R_KJ, Truth
from campaign_thermal.kinetics.law import RateLaw
from campaign_thermal.kinetics.malek import temperature_integral_factor

POLYURETHANE = RateLaw(2e4, 46.12, 1.2e5, 46.12, 0.6, 1.7)


def test_a_hold_reaches_the_reference_conversion():
    time_s = np.linspace(0, 396.2, 50)
    assert POLYURETHANE.conversion_along(time_s, np.full(50, 323.15))[-1] == pytest.approx(
        0.53, abs=2e-4
    )


@pytest.mark.parametrize(
    ("n", "exact"), [(1, lambda kt: 1 - np.exp(-kt)), (2, lambda kt: kt / (1 + kt))]
)
def test_nth_order_meets_its_closed_form(n, exact):
    time_s, k = np.linspace(0, 3000, 40), 1e6 * np.exp(-60 / (R_KJ * 360))
    found = RateLaw(1e6, 60, 0, 60, 0, n).conversion_along(time_s, np.full(40, 360.0))
    assert found == pytest.approx(exact(k * time_s), abs=1e-4)


@settings(max_examples=25)
@given(
    e1=st.floats(40, 130),
    e2=st.floats(40, 130),
    ratio=st.floats(-5, 0),
    m=st.floats(0.2, 2),
    n=st.floats(0.5, 3),
    rate_k_min=st.floats(1, 30),
)
def test_the_quadrature_agrees_with_an_ode_solver(e1, e2, ratio, m, n, rate_k_min):
    a1, a2 = 0.01 * np.exp(ratio + e1 / (R_KJ * 390)), 0.01 * np.exp(e2 / (R_KJ * 390))
    time_s, temperature_c, alpha, _ = (
        Truth(a1, a2, e1, e2, m, n).ramp(rate_k_min, rows=400).T.values
    )
    found = RateLaw(a1, e1, a2, e2, m, n).conversion_along(time_s, temperature_c + 273.15)
    assert found == pytest.approx(alpha, abs=1e-3)


def test_the_temperature_integral():
    assert temperature_integral_factor(15) == pytest.approx(0.0591958134, abs=1e-10)
