"""A plugin's model, behind the interface of our own."""

from dataclasses import replace

import numpy as np

from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Model
from campaign.extensions.protocols import Formulations, Regressor
from campaign.models.base import Predictive, Results
from campaign.models.encoding import Encoder
from campaign.models.scales import possible_scales
from campaign.spaces.space import Space


class PluginModel:
    """The model that a plugin declares as `name`, fitted to the results on a linear scale."""

    def __init__(self, name: str, space: Space, results: Results) -> None:
        self.name, self.unit, self.encoder = name, results.outcome.unit, Encoder(space, results)
        self.scale = possible_scales(
            replace(results, outcome=replace(results.outcome, scale="linear"))
        )[0]
        with registry.naming_plugin_in_errors(Model, name):
            self.model: Regressor = registry.load(Model, name)()
            self.model.fit(self._formulations(results.rows, results.sources.tolist()), results.y)

    def _formulations(self, rows: np.ndarray, sources: list[str]) -> Formulations:
        choices = [each for each in self.encoder.molecules if all(each.structures)]
        pair = [[str(c.structures[int(i)]) for i in rows[:, c.column]] for c in choices]
        resins, hardeners = pair if len(pair) == 2 else ([], [])
        x, settings = self.encoder.inputs(rows), self.encoder.settings(rows)
        return Formulations(x, settings, sources, resins, hardeners, self.unit)

    def predict(self, rows: np.ndarray) -> Predictive:
        """The plugin's prediction for each of the (rows, inputs).

        Raises CampaignError, naming the plugin, if it fails or gives no number.
        """
        with registry.naming_plugin_in_errors(Model, self.name):
            answer = self.model.predict(self._formulations(rows, [""] * len(rows)))
            mean, sd = np.array(answer, dtype=float).reshape(2, len(rows))
        if not np.isfinite([mean, sd]).all():
            raise CampaignError(f"The model '{self.name}' gave no number.", "Use 'model: gp'.")
        return Predictive(mean, sd, sd, self.scale)

    def with_pending(self, rows: np.ndarray) -> "PluginModel":
        """Itself: a plugin is not told of waiting runs."""
        return self
