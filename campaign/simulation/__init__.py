"""Rehearsing a plan against known results, through the same code as `next`."""

from campaign.simulation.compare import Simulation, simulate

__all__ = ["Simulation", "simulate"]
