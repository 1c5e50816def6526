"""The constants and unit factors of the DMA, kinetics and cure-cycle code."""

GAS_CONSTANT_J = 8.314462618  # J/(mol K)
GAS_CONSTANT_KJ = GAS_CONSTANT_J / 1000
ZERO_C_K = 273.15
PA_PER_MPA = 1e6
G_PER_KG = 1000.0
MM_PER_M = 1000.0
