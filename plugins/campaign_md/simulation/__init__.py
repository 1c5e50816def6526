"""Build, cure and scan a network with LAMMPS. Needs the `md` extra."""
