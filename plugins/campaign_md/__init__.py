"""Tg from molecular dynamics: LAMMPS runs of a curing network, and fits to their scans."""
