"""What featurizers, models and measurements receive and return."""

from campaign.extensions.protocols import (
    Formulations,
    Measure,
    Molecule,
    MoleculeFeaturizer,
    Reading,
    Regressor,
    Role,
)

__all__ = [
    "Formulations",
    "Measure",
    "Molecule",
    "MoleculeFeaturizer",
    "Reading",
    "Regressor",
    "Role",
]
