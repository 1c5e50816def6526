"""What featurizers, models and measurements receive and return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from numpy import ndarray

Role = Literal["resin", "hardener"]


@dataclass(frozen=True)
class Molecule:
    """`identity` is one SMILES for all spellings. The weight is None where it is doubtful."""

    identity: str
    equivalent_weight: float | None


class MoleculeFeaturizer(Protocol):
    def describe(self, structure: str | Path, role: Role) -> Molecule:
        """Check a SMILES or a structure file for its role, or raise CampaignError."""

    def molecule_features(self, identities: Sequence[str]) -> "ndarray":
        """Finite numbers, (molecules, features). The caller scales them."""

    def pair_features(self, resins: Sequence[str], hardeners: Sequence[str]) -> "ndarray":
        """A few finite numbers for each cured network, (resins, hardeners, features)."""


@dataclass(frozen=True)
class Formulations:
    """Rows for a model to learn from or to predict."""

    x: "ndarray"
    """(rows, columns): shares, then scaled process variables; for pairs, features come first."""
    settings: "ndarray"
    """(rows, columns): the process variables alone, scaled to 0..1; there may be none."""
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
