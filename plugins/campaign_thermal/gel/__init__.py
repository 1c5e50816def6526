"""The gel point of a rheometer run."""
