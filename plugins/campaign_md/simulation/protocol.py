"""The settings of the dynamics, their presets, and an estimate of what they cost."""

from dataclasses import dataclass
from typing import Literal

PresetName = Literal["smoke", "screen", "production"]
Leg = Literal["cooling", "heating"]

TIME_STEP_FS = 4.0
MIX_K = 600.0  # at which the dilute box is squeezed
DEFAULT_CURE_K = 500.0  # hot, so that groups meet within picoseconds
POINT_K = 5.0  # a scan gives one mean density for each step of this size

# A run below either bar is a smoke test, whichever preset it started from.
LEAST_ATOMS = 1000
FASTEST_RATE_K_NS = 1000.0

# Measured on one core of a 2.4 GHz AMD EPYC, with an 8 Å cutoff.
_CPU_S_PER_ATOM_STEP = 4.5e-6
_RELAXATION_STEPS = 400
_CYCLES_TO_FULL_CURE = 30


@dataclass(frozen=True)
class Protocol:
    """The settings of the dynamics. Times are simulated times."""

    atoms: int  # the size asked for; the box holds whole molecules
    rate_k_ns: float  # of cooling and of heating
    cutoff_a: float  # of the pair forces, in Å
    pppm_accuracy: float  # the relative error allowed in the long-range electrostatic forces
    mix_ps: float  # for the compression, and again for the liquid before cure
    cycle_ps: float  # between two rounds of bonding
    hold_ps: float  # before each leg of the scan
    replicas: int
    heating: bool = True  # whether a heating leg follows the cooling leg
    hot_k: float = 650.0  # the two ends of a scan
    cold_k: float = 150.0
    cure_k: float = DEFAULT_CURE_K

    @property
    def legs(self) -> tuple[Leg, ...]:
        """The legs of each scan, in order."""
        return ("cooling", "heating") if self.heating else ("cooling",)

    @property
    def points(self) -> int:
        """The number of densities in a leg."""
        return round((self.hot_k - self.cold_k) / POINT_K)

    @property
    def leg_ps(self) -> float:
        """The simulated time of one cooling or heating ramp."""
        return 1e3 * (self.hot_k - self.cold_k) / self.rate_k_ns

    def cpu_s(self, atoms: int, levels: int, highest_cure: float) -> float:
        """The estimated CPU seconds of a whole run, for a box of `atoms` scanned at `levels`.

        `highest_cure` is the last degree of cure, which sets the number of cycles of bonding.
        """
        cycles = _CYCLES_TO_FULL_CURE * highest_cure
        scans_ps = levels * len(self.legs) * (self.hold_ps + self.leg_ps)
        total_ps = 2 * self.mix_ps + cycles * self.cycle_ps + scans_ps
        steps = 1e3 * total_ps / TIME_STEP_FS + (cycles + 1) * _RELAXATION_STEPS
        pair_volume = ((self.cutoff_a + 2) / 10) ** 3  # the neighbour list reaches 2 Å further
        return self.replicas * atoms * steps * _CPU_S_PER_ATOM_STEP * pair_volume


PRESETS: dict[PresetName, Protocol] = {
    # The least that exercises every step.
    "smoke": Protocol(
        atoms=380,
        rate_k_ns=250_000,
        cutoff_a=7,
        pppm_accuracy=1e-3,
        mix_ps=2,
        cycle_ps=0.4,
        hold_ps=0.4,
        replicas=1,
    ),
    # An afternoon on a laptop: one nanosecond a leg.
    "screen": Protocol(
        atoms=1100,
        rate_k_ns=500,
        cutoff_a=8,
        pppm_accuracy=5e-4,
        mix_ps=15,
        cycle_ps=3,
        hold_ps=30,
        replicas=1,
    ),
    # Days on a cluster, with replicas so that the interval covers the scatter between boxes.
    "production": Protocol(
        atoms=5000,
        rate_k_ns=100,
        cutoff_a=10,
        pppm_accuracy=1e-4,
        mix_ps=100,
        cycle_ps=20,
        hold_ps=200,
        replicas=3,
    ),
}
