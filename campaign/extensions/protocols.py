"""What featurizers, models and measurements receive and return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from numpy import ndarray

Role = Literal["resin", "hardener", "polyol", "isocyanate"]
"""Features are asked of an epoxy's two roles. Of a polyurethane's, only `describe` is."""


@dataclass(frozen=True)
class Molecule:
    """`identity` is one SMILES for all spellings. The weight is None where it is doubtful."""

    identity: str
    equivalent_weight: float | None


class MoleculeFeaturizer(Protocol):
    def describe(self, structure: str | Path, role: Role) -> Molecule:
        """Check a SMILES or a structure file for its role, or raise CampaignError.

        Raise NoFeatures for a real product that cannot be described, such as a salt.
        """

    def molecule_features(self, identities: Sequence[str]) -> "ndarray":
        """Finite numbers, (molecules, features). The caller scales them."""

    def pair_features(self, resins: Sequence[str], hardeners: Sequence[str]) -> "ndarray":
        """A few finite numbers for each cured network, (resins, hardeners, features)."""


@dataclass(frozen=True)
class Formulations:
    """Rows for a model to learn from or to predict."""

    x: "ndarray"
    """(rows, columns): shares, the network's features, and then `settings`."""
    settings: "ndarray"
    """(rows, columns): amounts, choices and process variables, scaled to 0..1; maybe none."""
    sources: Sequence[str]
    """Where each result is from; '' is the lab's own, which is what predictions are for."""
    resins: Sequence[str] = ()
    """On pairs, each row's molecules by identity."""
    hardeners: Sequence[str] = ()
    unit: str = ""
    """The outcome's unit. Values come as measured, neither scaled nor negated."""


class Regressor(Protocol):
    def fit(self, rows: Formulations, y: "ndarray") -> None:
        """Learn from two or more results, the same way each time."""

    def predict(self, rows: Formulations) -> "tuple[ndarray, ndarray]":
        """The mean and standard deviation of a new measurement of each row, in the unit of y."""


@dataclass(frozen=True)
class Reactant:
    """A resin or a hardener. `equivalent_weight` is the lot's, in g/eq; None if it is not known."""

    smiles: str
    role: Role
    equivalent_weight: float | None


@dataclass(frozen=True)
class PriorEstimate:
    """One entry a mixture, in the prior's unit. All are NaN for a mixture that it declines."""

    mean: "ndarray"
    sd: "ndarray"
    """Of a new measurement, in a lab that the prior knows nothing of."""
    sd_within: "ndarray"
    """The same once that lab's offset is known."""


class OutcomePrior(Protocol):
    def declines(self, reactant: Reactant) -> str | None:
        """Why it cannot predict mixtures that hold this, in a sentence; None if it can."""

    def predict(self, reactants: Sequence[Reactant], equivalents: "ndarray") -> PriorEstimate:
        """`equivalents` is (mixtures, reactants): moles of epoxy groups, or of what takes one.

        Each row may have any scale. It is called with thousands of rows at a time.
        """


@dataclass(frozen=True)
class Reading:
    """One specimen's value, from one or more files. `details` and `warnings` go in the ledger."""

    method: str
    value: float
    unit: str
    files: Sequence[Path]
    details: Mapping[str, Any] = field(default_factory=dict)
    warnings: Sequence[str] = ()


class Measure(Protocol):
    def __call__(
        self, paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
    ) -> Sequence[Reading]:
        """Readings by each of the wanted methods, or CampaignError. `options` are those given."""
