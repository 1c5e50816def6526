"""What this plugin adds to `campaign`."""

from campaign.plugin import Analysis, Command, Task
from campaign_md.analysis.inputs import MdTgInputs

ANALYZE_MD_TG = Analysis(
    "Tg and expansion coefficients from LAMMPS logs or density tables.",
    "campaign_md.analysis.findings:analyze_md_tg",
    MdTgInputs,
    [
        Task(
            "md-tg",
            "Tg from molecular dynamics",
            "From the density of a simulated box as it cools.",
        )
    ],
    saves="MD scans",
)
MD_RUN = Command(
    "Simulate Tg against cure with LAMMPS, from monomer SMILES.",
    "campaign_md.simulation.command:run",
)
