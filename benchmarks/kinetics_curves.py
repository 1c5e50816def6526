"""Simulated DSC and rheometer runs, from SciPy's LSODA rather than the product's solvers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.integrate import solve_ivp

R_KJ = 8.314462618e-3
RATES_K_MIN = (3, 5, 10, 20)


@dataclass(frozen=True)
class Truth:
    """A resin with known Kamal-Sourour kinetics; by default a fast polyurethane.

    The factors `a1` and `a2` are in 1/s, and the energies `e1` and `e2` in kJ/mol.
    """

    a1: float = 2e4
    a2: float = 1.2e5
    e1: float = 46.12
    e2: float = 46.12
    m: float = 0.6
    n: float = 1.7
    alpha0: float = 0.0
    enthalpy_j_g: float = 138.0

    def rate(self, alpha, temperature_c):
        """dα/dt in 1/s at each conversion and temperature."""
        alpha, rt = np.clip(alpha, 0, 1), R_KJ * (temperature_c + 273.15)
        k1, k2 = self.a1 * np.exp(-self.e1 / rt), self.a2 * np.exp(-self.e2 / rt)
        return (k1 + k2 * alpha**self.m) * (1 - alpha) ** self.n

    def cure(self, time_s, temperature_c, factor=lambda alpha, celsius: 1.0):
        """A table of time, temperature, conversion and rate along a temperature history.

        `factor` multiplies the rate, as diffusion control would.
        """

        def slope(t, alpha):
            celsius = np.interp(t, time_s, temperature_c)
            return self.rate(alpha, celsius) * factor(alpha, celsius)

        span, step = (time_s[0], time_s[-1]), time_s[-1] / 100
        options = {"method": "LSODA", "rtol": 1e-9, "atol": 1e-13, "max_step": step}
        alpha = np.clip(solve_ivp(slope, span, [self.alpha0], t_eval=time_s, **options).y[0], 0, 1)
        rate = self.rate(alpha, temperature_c) * factor(alpha, temperature_c)
        columns = ("Time (s)", "Temperature (°C)", "Conversion", "Rate (1/s)")
        return pd.DataFrame(dict(zip(columns, (time_s, temperature_c, alpha, rate), strict=True)))

    def ramp(self, rate_k_min, start_c=-50.0, end_c=250.0, rows=3000):
        """The table of `cure` for a ramp at one heating rate."""
        temperature_c = np.linspace(start_c, end_c, rows)
        return self.cure((temperature_c - start_c) / rate_k_min * 60, temperature_c)

    def hold(self, temperature_c, duration_s, rows=3000, factor=lambda alpha, celsius: 1.0):
        """The table of `cure` for a hold at one temperature."""
        return self.cure(np.linspace(0, duration_s, rows), np.full(rows, temperature_c), factor)

    def along(self, steps, rows=3000):
        """The cure of a thin layer along the `steps` of `cure-cycle --json`."""
        time_s = np.linspace(0, sum(step["duration_s"] for step in steps), rows)
        return self.cure(time_s, oven_of(steps)(time_s))

    def heat_flow(self, cure, rng, noise=0.01, drift=0.1):
        """What a calorimeter would export. Noise and linear drift are shares of the peak."""
        signal = self.enthalpy_j_g * cure["Rate (1/s)"].to_numpy()
        extra = noise * rng.standard_normal(len(signal)) + drift * np.linspace(0, 1, len(signal))
        return cure.iloc[:, :2].assign(**{"Heat Flow (W/g)": signal + signal.max() * extra})


@dataclass(frozen=True)
class TwoSteps(Truth):
    """Two independent reactions in one resin; the first gives `share` of the heat."""

    first: Truth = Truth(3e4, 9e5, 58, 58, 0.8, 1.4)
    second: Truth = Truth(2e6, 2e7, 80, 80, 0.6, 1.2)
    share: float = 0.45
    enthalpy_j_g: float = 400.0

    def cure(self, time_s, temperature_c, factor=lambda alpha, celsius: 1.0):
        """The table of `Truth.cure`, as the sum of the two reactions."""
        one, two = (step.cure(time_s, temperature_c, factor) for step in (self.first, self.second))
        return self.share * one + (1 - self.share) * two


def peaking_at(peak_c, energy, m, n, direct_share):
    """A resin whose rate peaks near `peak_c` at 10 K/min; A1 is `direct_share` of A2."""
    peak_k = peak_c + 273.15
    x = energy / (R_KJ * peak_k)
    a2 = x / peak_k / 4 * 2**m * np.exp(x)
    return Truth(a2 * direct_share, a2, energy, energy, m, n)


def oven_of(steps):
    """The oven's °C as a function of time in s, along the `steps` of `cure-cycle --json`.

    Each step must start at the temperature at which the one before it ends.
    """
    ends_s = np.cumsum([0, *(step["duration_s"] for step in steps)])
    corners_c = [steps[0]["start_c"], *(step["end_c"] for step in steps)]
    return lambda time_s: np.interp(time_s, ends_s, corners_c)


def slab_temperature_c(truth, oven_c, end_s, thickness_mm, faces_w_m2k, start_c=25.0, cells=61):
    """Times, and each cell's temperature and conversion, in a curing slab of unfilled resin.

    Cell-centred finite volumes, with k 0.2 W/(m K), 1,150 kg/m³ and 1.8 J/(g K). `oven_c` is a
    function of time, and `faces_w_m2k` holds the two faces' heat transfer coefficients.
    """
    width = thickness_mm / 1000 / cells
    outer = [1 / (1 / h + width / 0.4) if h else 0.0 for h in faces_w_m2k]
    conductance = np.concatenate([outer[:1], np.full(cells - 1, 0.2 / width), outer[1:]])

    def slope(t, state):
        celsius, alpha = state[::2], state[1::2]
        flux = conductance * np.diff(celsius, prepend=oven_c(t), append=oven_c(t))
        rate = truth.rate(alpha, celsius)
        heating = np.diff(flux) / (width * 1150 * 1800) + rate * truth.enthalpy_j_g / 1.8
        return np.column_stack([heating, rate]).ravel()

    time_s = np.linspace(0, end_s, 4001)
    options = {"method": "LSODA", "rtol": 1e-7, "atol": 1e-10, "lband": 2, "uband": 2}
    start = np.tile([start_c, truth.alpha0], cells)
    states = solve_ivp(slope, (0, end_s), start, t_eval=time_s, max_step=end_s / 200, **options).y
    return time_s, states[::2], states[1::2]


EPOXY = Truth(2e4, 6e5, 62, 62, 0.9, 1.5, enthalpy_j_g=450)
EPOXY_HOLDS = ((110, 30000), (130, 12000), (150, 5000))  # °C and s


def with_transient(signal, jolt_w_g):
    """The heat flow with the fading swing that a calorimeter shows after a sample is put in."""
    swing = jolt_w_g * np.exp(-signal["Time (s)"] / 12)
    return signal.assign(**{"Heat Flow (W/g)": signal["Heat Flow (W/g)"] + swing})


def write_all(tables, folder, stem="run"):
    """Write each table as a numbered CSV file in the folder, and return the paths."""
    paths = [folder / f"{stem}{index}.csv" for index in range(len(tables))]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    return paths


def gelling(rng, gel_s=550.0, exponent=0.7, noise=0.03, rad_s=(1, 3, 10, 30, 100), step_s=5.0):
    """A multi-frequency time sweep through a critical gel, G* = S (iω)^n.

    Before the gel point the relaxation modulus is S t^-n exp(-t/τ), with τ diverging; after it, a
    plateau S τ^-n is added.
    """
    time_s, omega = (a.ravel() for a in np.meshgrid(np.arange(step_s, 2 * gel_s, step_s), rad_s))
    speed = 3000 * np.abs(time_s / gel_s - 1) ** 2.2  # 1/τ
    sol = 1j * omega * (speed + 1j * omega) ** (exponent - 1)
    modulus = 20 * np.where(time_s < gel_s, sol, speed**exponent + sol)
    storage, loss = np.exp(noise * rng.standard_normal((2, len(time_s)))) * [
        modulus.real,
        modulus.imag,
    ]
    table = {
        "Time (s)": time_s,
        "Temperature (°C)": 50.0,
        "Angular frequency (rad/s)": omega,
        "Storage modulus (Pa)": storage,
        "Loss modulus (Pa)": loss,
    }
    return pd.DataFrame(table).sort_values("Time (s)", kind="stable")


def true_tg_c(alpha, lambda_=0.31):
    """Tg at each conversion, by DiBenedetto's equation with the paper's values."""
    return -56.32 + (89.12 + 56.32) * lambda_ * alpha / (1 - (1 - lambda_) * alpha)


def tg_points(rng, bias_k=15.0, md_noise_k=5.0, dsc_noise_k=1.0, truth=true_tg_c):
    """A table of Tg against cure: six DSC points, and ten MD points that are biased."""
    dsc = np.array([0, 0.55, 0.7, 0.82, 0.93, 1])
    md = np.array([0.2, 0.3, 0.4, 0.65, 0.7, 0.75, 0.8, 0.85, 0.95, 0.97])
    errors = np.concatenate([rng.normal(0, dsc_noise_k, 6), rng.normal(bias_k, md_noise_k, 10)])
    alpha = np.concatenate([dsc, md])
    source = ["dsc"] * len(dsc) + ["md"] * len(md)
    return pd.DataFrame({"alpha": alpha, "tg_c": truth(alpha) + errors, "source": source})


def worst_error(alpha, energies, truth):
    """The largest error at α = 0.1, 0.15 ... 0.9, each taken at the nearest level on offer."""
    nearest = np.abs(np.subtract.outer(np.linspace(0.1, 0.9, 17), alpha)).argmin(axis=1)
    return float(np.abs(energies[nearest] - truth).max())
