"""What featurizers, models, priors and measurements receive and return."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from numpy import ndarray

Role = Literal["resin", "hardener", "polyol", "isocyanate"]
"""What a molecule is used as. Polyols and isocyanates are only described, not featurized."""


@dataclass(frozen=True)
class Molecule:
    """A structure that has been checked.

    `identity` is one SMILES for all its spellings. `equivalent_weight` is in g/eq, and None where
    the structure leaves it in doubt. `has_uncounted_groups` says that it then reacts all the same,
    and is no mere catalyst.
    """

    identity: str
    equivalent_weight: float | None
    has_uncounted_groups: bool = False


class MoleculeFeaturizer(Protocol):
    """Checks molecules, and turns them into numbers for a model."""

    def describe(self, structure: str | Path, role: Role) -> Molecule:
        """Check a `structure`, which is a SMILES or a file, for its `role`.

        Raises:
            NoFeatures: For a real product that cannot be described, such as a salt.
            CampaignError: For anything else that cannot play that role.
        """

    def molecule_features(self, identities: Sequence[str]) -> "ndarray":
        """Finite descriptors of shape (molecules, features), unscaled, from their `identities`."""

    def pair_features(self, resins: Sequence[str], hardeners: Sequence[str]) -> "ndarray":
        """A few finite descriptors of each network: shape (`resins`, `hardeners`, features)."""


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
    """A model of one outcome, which a campaign can use in place of its Gaussian process."""

    def fit(self, rows: Formulations, y: "ndarray") -> None:
        """Learn from two or more `rows`. The same data must give the same model.

        `y` has shape (rows,), and is in `rows.unit`.
        """

    def predict(self, rows: Formulations) -> "tuple[ndarray, ndarray]":
        """The mean and the standard deviation of a new measurement of each of the `rows`.

        Both have shape (rows,), and are in the unit of `y`.
        """


@dataclass(frozen=True)
class Reactant:
    """A resin or a hardener. `equivalent_weight` is the lot's, in g/eq; None if it is not known."""

    smiles: str
    role: Role
    equivalent_weight: float | None
    name: str = ""
    """The material's, in a campaign's results. A prior is given structures alone."""


@dataclass(frozen=True)
class PriorEstimate:
    """A prior's predictions, each of shape (mixtures,), in its unit; NaN where it declines."""

    mean: "ndarray"
    sd: "ndarray"
    """The standard deviation of a new measurement, in a lab that the prior knows nothing of."""
    sd_within: "ndarray"
    """The standard deviation that remains once that lab's offset is known."""


class OutcomePrior(Protocol):
    """Predicts an outcome of an epoxy from its structures, before the campaign has results."""

    def declines(self, reactant: Reactant) -> str | None:
        """Why it cannot predict mixtures that hold `reactant`, in a sentence; None if it can."""

    def predict(self, reactants: Sequence[Reactant], equivalents: "ndarray") -> PriorEstimate:
        """Predict each mixture of the `reactants`. It is called with thousands at a time.

        `equivalents` has shape (mixtures, reactants). It holds the moles of epoxy groups for a
        resin, and of the groups that react with them for a hardener. Each row may have any scale.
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
    """The function behind a Measurement: it reads instrument files for `campaign record`."""

    def __call__(
        self, paths: Sequence[Path], methods: Sequence[str], options: Mapping[str, str]
    ) -> Sequence[Reading]:
        """Read the files by each of the wanted `methods`, or raise CampaignError.

        `options` has the Measurement's own options that the user gave, as text.
        """
