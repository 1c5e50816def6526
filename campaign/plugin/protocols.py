"""What featurizers, models, priors and measurements receive and return."""

from campaign.extensions.protocols import (
    Formulations,
    Measure,
    Molecule,
    MoleculeFeaturizer,
    OutcomePrior,
    PriorEstimate,
    Reactant,
    Reading,
    Regressor,
    Role,
)

__all__ = [
    "Formulations",
    "Measure",
    "Molecule",
    "MoleculeFeaturizer",
    "OutcomePrior",
    "PriorEstimate",
    "Reactant",
    "Reading",
    "Regressor",
    "Role",
]
