"""What a fitted model shows beside its predictions: its members, and the descriptors at work."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from campaign_tg.ensemble.rows import Rows
from campaign_tg.ensemble.validation import Validation
from campaign_tg.featurizer import MordredFeaturizer
from campaign_tg.mixture import ROLES

if TYPE_CHECKING:
    from campaign_tg.ensemble.paper import PaperEnsemble


@dataclass(frozen=True)
class Member:
    """One model of an ensemble, with its weight from 0 to 1.

    Only the paper's pipeline fills the other fields. Each MAE is in K. `screened_` is with fixed
    settings, and `tuned_` with `settings` (None for a model that was not tuned); both are on the
    folds that chose the settings. `held_out_` is on results that had no say in any choice.
    """

    model: str
    weight: float
    screened_mae: float | None = None
    tuned_mae: float | None = None
    settings: dict[str, Any] = field(default_factory=dict)
    screened_r2: float | None = None
    tuned_r2: float | None = None
    held_out_mae: float | None = None
    held_out_r2: float | None = None


@dataclass(frozen=True)
class Descriptor:
    """A Mordred descriptor that LASSO links to Tg."""

    molecule: str
    """'resin' or 'hardener'."""
    name: str
    meaning: str
    k_per_sd: float
    """The change in Tg, in K, when the descriptor rises by one standard deviation."""
    selected: float
    """The share of resamples in which it is chosen again, with the same sign."""


def paper_members(model: "PaperEnsemble", validation: Validation) -> list[Member]:
    """List the paper's seven models, best screened first, each scored alone on `validation`."""
    tuned = {trial.model: trial for trial in model.tuned}
    members = []
    for trial in model.screened:
        mae_k, r2 = validation.member_score(trial.model)
        member = Member(
            trial.model,
            weight=model.weights.get(trial.model, 0.0),
            screened_mae=trial.mae_k,
            screened_r2=trial.r2,
            held_out_mae=mae_k,
            held_out_r2=r2,
        )
        if best := tuned.get(trial.model):
            member = replace(member, tuned_mae=best.mae_k, tuned_r2=best.r2, settings=best.settings)
        members.append(member)
    return members


def descriptors_by_loading(model: "PaperEnsemble") -> dict[str, list[str]]:
    """Name the descriptors that the pipeline could use, by role, highest PCA loading first."""
    names = list(MordredFeaturizer().descriptor_meanings())
    return {
        role: [names[column] for column in columns]
        for role, columns in zip(ROLES, model.selection.columns(), strict=True)
    }


def linked_descriptors(training: Rows, tg_c: np.ndarray, seed: int) -> list[Descriptor]:
    """List the descriptors that LASSO links to `tg_c`, largest effect first."""
    from campaign_tg.ensemble.ranking import rank_descriptors  # loads scikit-learn

    meanings = list(MordredFeaturizer().descriptor_meanings().items())
    return [
        Descriptor(each.role, *meanings[each.column], each.k_per_sd, each.selected)
        for each in rank_descriptors(training, tg_c, np.random.default_rng(seed))
    ]
