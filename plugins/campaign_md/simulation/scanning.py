"""The job that cools or heats one replica at one degree of cure."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign_md.arrays import Floats
from campaign_md.simulation import scripts
from campaign_md.simulation.checkpoint import Checkpoint
from campaign_md.simulation.curing import NETWORK_FILE
from campaign_md.simulation.engine import Engine
from campaign_md.simulation.folder import RunFolder
from campaign_md.simulation.forcefield import assign_force_field
from campaign_md.simulation.protocol import Leg, Protocol

_CHECKPOINT_PS = 25.0
_BOILED_G_CM3 = 0.4


@dataclass(frozen=True)
class ScanJob:
    """All that a worker needs to run one leg. Heating starts from the glass that cooling left."""

    protocol: Protocol
    replica: int
    links: int  # the number of new bonds, which names the level of cure
    leg: Leg
    folder: RunFolder
    lammps: tuple[str, ...]  # as in CureJob


@dataclass(frozen=True)
class Scanned:
    """The mean temperature and density of each 5 K step of one leg, in the order they were run."""

    replica: int
    links: int
    leg: Leg
    temperature_k: Floats
    density_g_cm3: Floats
    cpu_s: float


def scan_leg(job: ScanJob) -> Scanned:
    """Hold the network at its first temperature and then ramp it, resuming from any checkpoint.

    Raises CampaignError if the box boils, or if LAMMPS fails.
    """
    home = job.folder.level(job.replica, job.links)
    with job.folder.claim(home):
        path = home / f"{job.leg}.npz"
        state = Checkpoint.load(path) if path.exists() else None
        if state is None or len(state.rows) < job.protocol.points:
            state = _run_to_end(job, state, path)
    return Scanned(job.replica, job.links, job.leg, state.rows[:, 0], state.rows[:, 1], state.cpu_s)


def _run_to_end(job: ScanJob, state: Checkpoint | None, path: Path) -> Checkpoint:
    protocol = job.protocol
    engine = Engine(job.lammps, path.with_name("lammps"), protocol, job.folder.raise_if_stopped)
    steps_k = np.linspace(protocol.hot_k, protocol.cold_k, protocol.points + 1)
    origin = NETWORK_FILE
    if job.leg == "heating":
        steps_k, origin = steps_k[::-1], "cooling.npz"
    network = (state or Checkpoint.load(path.with_name(origin))).network
    field = assign_force_field(network)
    name = f"replica {job.replica}, cure {network.cure:.3f}"
    if state is None:
        network = engine.run(network, field, scripts.hold(steps_k[0], protocol.hold_ps))
        state = Checkpoint(network, np.empty((0, 2)), engine.cpu_s)
        state.save(path)
    engine.cpu_s = state.cpu_s
    point_ps = protocol.leg_ps / protocol.points
    while (start := len(state.rows)) < protocol.points:
        end = min(protocol.points, start + max(1, int(_CHECKPOINT_PS / point_ps)))
        ramp = scripts.ramp(steps_k[start], steps_k[end], end - start, point_ps)
        network = engine.run(state.network, field, ramp)
        state = Checkpoint(network, np.vstack([state.rows, engine.averages()]), engine.cpu_s)
        _raise_if_boiling(state, path.parent)
        state.save(path)
        passed_a_tenth = 10 * end // protocol.points > 10 * start // protocol.points
        if passed_a_tenth:
            done = f"{end / protocol.points:.0%} done, at {steps_k[end]:.0f} K"
            job.folder.report(name, f"{job.leg} {done}")
    return state


def _raise_if_boiling(state: Checkpoint, place: Path) -> None:
    temperature_k, density_g_cm3 = state.rows[np.argmin(state.rows[:, 1])]
    if density_g_cm3 < _BOILED_G_CM3:
        raise CampaignError(
            f"The monomers boil at {temperature_k:.0f} K and cure {state.network.cure:.2f}.",
            "Lower `hot_k` under `protocol`, and run it in a new folder.",
            place,
        )
