"""The order of the jobs in a run."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from campaign.plugin.jobs import run_jobs
from campaign_md.simulation.curing import Cured, CureJob, cure_replica
from campaign_md.simulation.folder import RunFolder
from campaign_md.simulation.scanning import ScanJob, Scanned, scan_leg
from campaign_md.simulation.system import Plan


@dataclass(frozen=True)
class Simulated:
    """The results of the jobs so far: a cure for each replica, and a scan for each leg."""

    cures: list[Cured]
    scans: list[Scanned]

    @property
    def cpu_s(self) -> float:
        """The CPU time of the dynamics in seconds, including any before an interruption."""
        return sum(cure.cpu_s for cure in self.cures) + sum(scan.cpu_s for scan in self.scans)

    @property
    def approximations(self) -> list[str]:
        """The parameters that GAFF2 lacks, each with what stood in for it."""
        return sorted({entry for cure in self.cures for entry in cure.approximations})


def simulate(
    plan: Plan,
    folder: RunFolder,
    lammps: tuple[str, ...] = (),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Iterator[Simulated]:
    """Cure every replica, then scan every level, reusing the work that the folder holds.

    Yields the results so far once all cooling legs are done, and again after any heating legs.
    `lammps` is the command for the user's own build. `workers` of None uses all cores, and
    `scheduler` is the address of a Dask cluster.
    """
    replicas = range(1, plan.protocol.replicas + 1)
    builds = [CureJob(plan, replica, folder, lammps) for replica in replicas]
    cures = run_jobs(cure_replica, builds, label="Curing", workers=workers, scheduler=scheduler)
    done = Simulated(cures, [])
    for leg in plan.protocol.legs:
        jobs = [
            ScanJob(plan.protocol, cure.replica, links, leg, folder, lammps)
            for cure in cures
            for links in cure.links
        ]
        scans = run_jobs(scan_leg, jobs, label=leg.title(), workers=workers, scheduler=scheduler)
        done = replace(done, scans=done.scans + scans)
        yield done
