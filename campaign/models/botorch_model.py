"""The fitted GPs as a BoTorch model, for a researcher's own acquisition functions."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from botorch.models.model import Model
from botorch.posteriors import GPyTorchPosterior
from gpytorch import add_diagonal
from gpytorch.distributions import MultitaskMultivariateNormal, MultivariateNormal

from campaign.domain import Inputs
from campaign.exchange.typed import checked_inputs
from campaign.models.gp import GaussianProcess
from campaign.spaces.sampler import Sampler

STEP = 1e-6  # of an input's range


class _Standardised(torch.autograd.Function):
    """A GP's prior mean and features, side by side, from NumPy and so with numerical slopes."""

    @staticmethod
    def forward(context: Any, x: Any, gp: GaussianProcess) -> Any:
        """From (..., inputs) to (..., 1 + features)."""
        context.gp, context.shape = gp, x.shape
        context.rows = x.detach().double().reshape(-1, x.shape[-1]).numpy()
        return torch.from_numpy(np.column_stack(gp.standardised(context.rows))).view(
            *x.shape[:-1], -1
        )

    @staticmethod
    def backward(context: Any, outer: Any) -> Any:
        """Forward differences in each input that is a number and can be chosen."""
        gp, rows, space = context.gp, context.rows, context.gp.space
        outer, gradient = outer.reshape(len(rows), -1).numpy(), np.zeros(rows.shape)
        here = np.column_stack(gp.standardised(rows))
        for column, step in enumerate(STEP * space.widths):
            if not (space.labels(column) or column in space.observed):
                moved = np.column_stack(
                    gp.standardised(rows + step * np.eye(rows.shape[1])[column])
                )
                gradient[:, column] = ((moved - here) * outer).sum(axis=1) / step
        return torch.from_numpy(gradient).view(context.shape), None


class CampaignModel(Model):
    """Independent GPs of some `outcomes`, one an output, as the campaign has fitted them.

    An input has a column for each of `input_names`; a label is held as its position. An output is
    on its entry in `scales`: the outcome's unit, its natural logarithm, or a rating's latent scale.
    """

    def __init__(self, space: Sampler, gps: Mapping[str, GaussianProcess]) -> None:
        super().__init__()
        self._space, self._gps = space, list(gps.values())
        self.outcomes, self.input_names = list(gps), list(space.names)
        self.scales = [gp.scale.name for gp in self._gps]
        for gp in self._gps:
            gp.kernel.requires_grad_(False)

    @property
    def num_outputs(self) -> int:
        """The number of outcomes."""
        return len(self.outcomes)

    @property
    def batch_shape(self) -> Any:
        """Empty, as it is one model."""
        return torch.Size()

    def inputs(self, formulations: Sequence[Mapping[str, Any]]) -> Any:
        """The tensor (formulations, inputs) for these, each given by its inputs' names.

        Raises CampaignError for an input that is missing, unknown or impossible.
        """
        checked = [checked_inputs(self._space.spec, each) for each in formulations]
        return torch.from_numpy(self._space.rows(checked))

    def formulation(self, x: Any) -> Inputs:
        """One row (inputs,) by its inputs' names, as `Campaign.add` and `predict` take it."""
        return self._space.inputs(x.detach().numpy().ravel())

    def candidates(self, count: int, seed: int = 0) -> Any:
        """The tensor (count, inputs) of random formulations that are allowed; fewer if few are."""
        return torch.from_numpy(self._space.sample(count, np.random.default_rng(seed)))

    def posterior(
        self,
        X: Any,
        output_indices: list[int] | None = None,
        observation_noise: bool = False,
        posterior_transform: Any = None,
    ) -> Any:
        """The joint distribution of the true values at `X` (..., q, inputs).

        With `observation_noise` it is that of new measurements, whose intervals `predict` gives.
        """
        each, rows = [], X.detach().reshape(-1, X.shape[-1]).numpy()
        for gp in (self._gps[i] for i in output_indices or range(self.num_outputs)):
            standardised = _Standardised.apply(X, gp)
            mean, covariance = gp.posterior.moments(standardised[..., 1:])
            noise = gp.measurement_sd(rows) if observation_noise else np.zeros(len(rows))
            covariance = add_diagonal(
                gp.sd_unit**2 * covariance, torch.from_numpy(noise**2).view(mean.shape)
            )
            each.append(MultivariateNormal(standardised[..., 0] + gp.unit * mean, covariance))
        joint = MultitaskMultivariateNormal.from_independent_mvns(each) if each[1:] else each[0]
        posterior = GPyTorchPosterior(joint)
        return posterior_transform(posterior=posterior, X=X) if posterior_transform else posterior
