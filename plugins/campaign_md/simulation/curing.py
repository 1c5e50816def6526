"""The job that builds one replica and cures it, saving the network at each asked level."""

import contextlib
from dataclasses import dataclass

import numpy as np

from campaign.plugin.tables import replace_file
from campaign_md.arrays import Floats
from campaign_md.simulation import crosslink, scripts
from campaign_md.simulation.checkpoint import Checkpoint
from campaign_md.simulation.datafile import data_file
from campaign_md.simulation.engine import Engine, UnstableError
from campaign_md.simulation.folder import RunFolder
from campaign_md.simulation.forcefield import assign_force_field
from campaign_md.simulation.network import Link, Network
from campaign_md.simulation.packing import box_length_a, pack
from campaign_md.simulation.system import Plan

NETWORK_FILE = "network.npz"
_CHECKPOINT_FILE = "cure.npz"
_LIQUID_G_CM3 = 0.9
_ATTEMPTS_PER_CYCLE = 3
_CYCLES_TO_STALL = 10


@dataclass(frozen=True)
class CureJob:
    """All that a worker needs to build and cure one replica."""

    plan: Plan
    replica: int  # counted from 1
    folder: RunFolder
    lammps: tuple[str, ...]  # the user's own command; empty for the LAMMPS of the `md` extra


@dataclass(frozen=True)
class Cured:
    """The history of the cure of one replica. Its networks are in the run folder."""

    replica: int
    links: list[int]  # the number of new bonds at each saved level; after a stall, fewer than asked
    time_ps: Floats  # (cycles + 1,) simulated time
    cure: Floats  # (cycles + 1,) the degree of cure at each of those times
    rolled_back: int  # bonds that were undone because they damaged the network
    approximations: list[str]  # see `ForceField.approximations`
    cpu_s: float


def cure_replica(job: CureJob) -> Cured:
    """Build one replica and cure it to each level of the plan, resuming from any checkpoint.

    The network at each level is saved for the scans. If the cure stalls, the network that it
    reached is the last level.
    """
    home = job.folder.replica(job.replica)
    with job.folder.claim(home):
        engine = Engine(job.lammps, home / "lammps", job.plan.protocol, job.folder.raise_if_stopped)
        path = home / _CHECKPOINT_FILE
        if not path.exists():
            job.folder.report(f"replica {job.replica}", "packing and densifying")
            Checkpoint(_build_liquid(job, engine), np.zeros((1, 2)), engine.cpu_s).save(path)
        state = Checkpoint.load(path)
        engine.cpu_s = state.cpu_s
        saved = []
        for target in job.plan.target_links:
            while len(state.network.links) < target and not _has_stalled(state):
                state = _next_state(job, engine, state, target)
                state.save(path)
            reached = min(target, len(state.network.links))
            if reached not in saved:
                saved.append(reached)
            if reached == len(state.network.links):
                _save_level(job, state.network)
        return Cured(
            replica=job.replica,
            links=saved,
            time_ps=np.arange(len(state.rows), dtype=np.float64) * job.plan.protocol.cycle_ps,
            cure=np.cumsum(state.rows[:, 0]) / state.network.possible_links,
            rolled_back=int(state.rows[:, 1].sum()),
            approximations=_approximations(job, saved),
            cpu_s=state.cpu_s,
        )


def _step_rng(job: CureJob, step: int) -> np.random.Generator:
    """A generator seeded by the step of the cure, so that an interruption changes no result."""
    return np.random.default_rng([job.plan.seed, job.replica, step])


def _lammps_seed(rng: np.random.Generator) -> int:
    return int(rng.integers(1, 900_000_000))


def _build_liquid(job: CureJob, engine: Engine) -> Network:
    """The uncured box: packed, squeezed, and settled at the cure temperature."""
    rng = _step_rng(job, 0)
    network = pack(job.plan.monomers, job.plan.counts, rng)
    field = assign_force_field(network)
    box_a = box_length_a(sum(each.mass_g_mol for each in field.atom_types), _LIQUID_G_CM3)
    return engine.run(network, field, scripts.densify(engine.protocol, box_a, _lammps_seed(rng)))


def _has_stalled(state: Checkpoint) -> bool:
    return len(state.rows) > _CYCLES_TO_STALL and not state.rows[-_CYCLES_TO_STALL:, 0].any()


def _next_state(job: CureJob, engine: Engine, state: Checkpoint, target: int) -> Checkpoint:
    made = len(state.network.links)
    seed = _lammps_seed(_step_rng(job, len(state.rows)))
    network, undone = cure_cycle(state.network, engine, target - made, seed)
    if int(10 * network.cure) > int(10 * state.network.cure):
        job.folder.report(f"replica {job.replica}", f"cured to {network.cure:.2f}")
    rows = np.vstack([state.rows, [len(network.links) - made, undone]])
    return Checkpoint(network, rows, engine.cpu_s)


def cure_cycle(network: Network, engine: Engine, most: int, seed: int) -> tuple[Network, int]:
    """Form up to `most` bonds and relax the box. Returns the network and the bonds undone.

    Bonds that damage the network are barred and others are tried, three times at most. If none
    holds, the box runs for one cycle without new bonds.
    """
    barred: set[Link] = set()
    stage = scripts.relax_links(engine.protocol, crosslink.longest_reach_a(network), seed)
    for _ in range(_ATTEMPTS_PER_CYCLE):
        if not (links := crosslink.choose_links(network, most, barred)):
            break
        joined = network.react(links)
        field = assign_force_field(joined)
        at_fault = set(links)
        with contextlib.suppress(UnstableError):
            relaxed = engine.run(joined, field, stage)
            if not (damaged := crosslink.damaged_atoms(relaxed, field)):
                return relaxed, len(barred)
            at_fault = crosslink.links_at_fault(network, links, damaged)
        barred |= at_fault
    wait = scripts.hold(engine.protocol.cure_k, engine.protocol.cycle_ps)
    return engine.run(network, assign_force_field(network), wait), len(barred)


def _approximations(job: CureJob, saved: list[int]) -> list[str]:
    """The approximated terms of all saved levels, since no one level has every kind of term."""
    paths = (job.folder.level(job.replica, links) / NETWORK_FILE for links in saved)
    fields = (assign_force_field(Checkpoint.load(path).network) for path in paths)
    return sorted({entry for field in fields for entry in field.approximations})


def _save_level(job: CureJob, network: Network) -> None:
    folder = job.folder.level(job.replica, len(network.links))
    if not (folder / NETWORK_FILE).exists():
        folder.mkdir(exist_ok=True)
        replace_file(folder / scripts.DATA_FILE, data_file(network, assign_force_field(network)))
        Checkpoint(network, np.empty((0, 2)), 0.0).save(folder / NETWORK_FILE)
