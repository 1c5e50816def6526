"""The saved state of a job, from which it resumes."""

import io
import zipfile
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from campaign.plugin import CampaignError
from campaign.plugin.tables import read_bytes, replace_file
from campaign_md.arrays import Floats
from campaign_md.simulation.network import Network


@dataclass(frozen=True)
class Checkpoint:
    """A network, the rows that its job has recorded so far, and the CPU time that LAMMPS took.

    `rows` is (n, 2). A cure records the bonds made and undone in each cycle; a scan records the
    mean temperature (K) and density (g/cm³) of each step.
    """

    network: Network
    rows: Floats
    cpu_s: float

    def save(self, path: Path) -> None:
        """Write an .npz file in one step, so that an interruption leaves the old one whole."""
        arrays = {field.name: getattr(self.network, field.name) for field in fields(Network)}
        content = io.BytesIO()
        np.savez(content, rows=self.rows, cpu_s=self.cpu_s, **arrays)
        replace_file(path, content.getvalue())

    @classmethod
    def load(cls, path: Path) -> "Checkpoint":
        """Read a file that `save` wrote. Raises CampaignError if it is damaged."""
        try:
            arrays = dict(np.load(io.BytesIO(read_bytes(path))))
            rows, cpu_s = arrays.pop("rows"), float(arrays.pop("cpu_s"))
            return cls(Network(box_a=float(arrays.pop("box_a")), **arrays), rows, cpu_s)
        except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
            raise CampaignError(
                "This saved state is damaged.", "Delete the file to repeat that step.", path
            ) from error
