"""Cure kinetics: from DSC runs or conversion tables to a rate law."""
