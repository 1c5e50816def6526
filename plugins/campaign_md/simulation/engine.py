"""LAMMPS as a subprocess. It is GPL-licensed, so it is never loaded as a library."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from campaign.plugin import CampaignError, Field, Message
from campaign_md.arrays import Floats
from campaign_md.simulation import scripts
from campaign_md.simulation.datafile import data_file, with_dump
from campaign_md.simulation.forcefield import ForceField
from campaign_md.simulation.network import Network
from campaign_md.simulation.protocol import Protocol

_BUNDLED = ("-c", "from lammps.executable import lmp; lmp()")
_GUARD = Path(__file__).with_name("guard.py")
_INPUT_FILE = "in.lammps"
_OUTPUT_FILE = "output.txt"
_TIMING = re.compile(r"Loop time of (\S+) on (\d+) procs.*?([\d.]+)% CPU use", re.DOTALL)
_UNSTABLE = re.compile("atoms?.* missing|Lost atoms|Out of range|Non-numeric|Shake determinant")


class UnstableError(CampaignError):
    """LAMMPS stopped because the dynamics blew up, for example by losing atoms."""


@dataclass
class Engine:
    """Runs LAMMPS in one folder, which keeps the files of the latest stage.

    A stage is a piece of LAMMPS input from `scripts`. `cpu_s` adds up the CPU time of all of them.
    """

    command: Sequence[str]  # empty for the LAMMPS of the `md` extra
    folder: Path
    protocol: Protocol
    raise_if_stopped: Callable[[], None]  # raises once the run has been stopped
    cpu_s: float = 0.0

    def run(self, network: Network, field: ForceField, stage: str) -> Network:
        """Run a stage on a network, and return the network as the stage leaves it.

        A stage that blows up is repeated with half the time step, and UnstableError is raised if it
        does so again. Any other failure of LAMMPS raises CampaignError.
        """
        self.folder.mkdir(exist_ok=True)
        (self.folder / scripts.DATA_FILE).write_text(data_file(network, field), encoding="ascii")
        try:
            self._execute(scripts.script(self.protocol, stage, refine=1))
        except UnstableError:
            self._execute(scripts.script(self.protocol, stage, refine=2))
        return with_dump(network, (self.folder / scripts.DUMP_FILE).read_text(encoding="ascii"))

    def averages(self) -> Floats:
        """The mean temperature (K) and density (g/cm³) of each step of the latest ramp, (n, 2)."""
        rows = np.loadtxt(self.folder / scripts.AVERAGES_FILE, ndmin=2)
        return rows[rows[:, 0] > 0, 1:]  # step 0 is the state before the ramp

    def _execute(self, script: str) -> None:
        (self.folder / _INPUT_FILE).write_text(script, encoding="ascii")
        (dump := self.folder / scripts.DUMP_FILE).unlink(missing_ok=True)
        code = self._call()
        output = (self.folder / _OUTPUT_FILE).read_text(encoding="utf-8", errors="replace")
        for wall_s, processes, percent in _TIMING.findall(output):
            self.cpu_s += float(wall_s) * int(processes) * float(percent) / 100
        if code == 0 and dump.exists():
            return
        lines = output.strip().splitlines() or [f"no output, exit code {code}"]
        reason = next((line for line in lines if line.startswith("ERROR")), lines[-1])[:300]
        if _UNSTABLE.search(reason):
            raise UnstableError(
                f"The simulation became unstable ({reason}).",
                "Lower `hot_k` or change `seed`, and run it in a new folder.",
                self.folder / _OUTPUT_FILE,
            )
        raise CampaignError(
            f"LAMMPS did not finish ({reason}).",
            "It needs the packages MOLECULE, EXTRA-MOLECULE, KSPACE and RIGID. "
            "Once it is mended, the same command resumes the run.",
            self.folder / _OUTPUT_FILE,
        )

    def _call(self) -> int:
        """Run LAMMPS under `guard.py` until it ends or the run is stopped; return its exit code."""
        # In its own group, Ctrl-C reaches the job alone, which then ends LAMMPS in order.
        own_group: dict[str, Any] = {"process_group": 0}
        if sys.platform == "win32":
            own_group = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
        arguments = [*self._program(), "-in", _INPUT_FILE, "-log", "none", "-nocite"]
        with (self.folder / _OUTPUT_FILE).open("wb") as output:
            guard = subprocess.Popen(
                [sys.executable, "-P", _GUARD, *arguments],
                cwd=self.folder,
                env={"OMP_NUM_THREADS": "1", **os.environ},
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=subprocess.STDOUT,
                **own_group,
            )
        try:
            while True:
                self.raise_if_stopped()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    return guard.wait(timeout=0.5)
        finally:
            guard.communicate()  # closes its input

    def _program(self) -> list[str]:
        if not self.command:
            return [sys.executable, *_BUNDLED]
        if shutil.which(self.command[0]) is None:
            raise CampaignError(
                f"The program '{self.command[0]}' is not found.",
                Message("Give ", Field("lammps"), " the full path of your build, or leave it out."),
                field="lammps",
            )
        return list(self.command)
