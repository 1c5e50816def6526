"""What this plugin adds to `campaign`."""

from campaign.plugin import Command

ANALYZE_MD_TG = Command(
    "Tg and expansion coefficients from LAMMPS logs or density tables.",
    "campaign_md.analysis.command:md_tg",
)
MD_RUN = Command(
    "Simulate Tg against cure with LAMMPS, from monomer SMILES.",
    "campaign_md.simulation.command:run",
)
