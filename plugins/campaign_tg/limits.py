"""Sizes past which input is refused at once. docs/tg.md lists them."""

SMILES_CHARACTERS = 1_000
STRUCTURE_FILE_BYTES = 1_000_000
HEAVY_ATOMS = 200
# Mordred walks every path through a molecule, and each ring multiplies their number.
RINGS = 24
RINGS_IN_ONE_SYSTEM = 8
RESULTS = 2_000
MOLECULES = 500  # resins, and hardeners
PREDICTIONS = 50_000
REPEATS = 200
COMPONENTS = 8  # resins, and hardeners, in one blend
AMOUNTS = (1e-6, 1e6)  # in mol %, or moles on any other scale
