"""The molar gas constant."""

GAS_CONSTANT_J = 8.314462618  # J/(mol K)
GAS_CONSTANT_KJ = GAS_CONSTANT_J / 1000
