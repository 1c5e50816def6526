"""What a lab may mix, read from its campaign file without the product.

Inputs have the product's names, and are arrays of one length. Parts in wt% must be inert.
"""

import numpy as np

GRAMS_PER_EQUIVALENT = {
    "eew": lambda value: value,
    "ahew": lambda value: value,
    "anhydride_ew": lambda value: value,
    "oh_number": lambda value: 56106 / value,
    "nco_percent": lambda value: 4202 / value,
}


def listed(part):
    """A part's materials, each with the ends of its share."""
    bounds = part["of"] if isinstance(part["of"], dict) else {name: {} for name in part["of"]}
    return {name: (ends.get("min", 0), ends.get("max", 1)) for name, ends in bounds.items()}


def nearest_blend(shares, low, high):
    """The nearest rows that sum to 1 within the bounds."""
    below, above = np.full((len(shares), 1), -3.0), np.full((len(shares), 1), 3.0)
    for _ in range(45):
        shift = (below + above) / 2
        over = np.clip(shares + shift, low, high).sum(axis=1, keepdims=True) > 1
        below, above = np.where(over, below, shift), np.where(over, shift, above)
    return np.clip(shares + shift, low, high)


class Space:
    def __init__(self, campaign):
        self.materials, self.parts = campaign["materials"], campaign["space"]["parts"]
        self.variables = campaign["space"].get("variables", {})
        self.batch_g = campaign["bench"]["batch_g"]
        self.blends = [listed(part) for part in self.parts.values() if len(part["of"]) > 1]
        self.ranges = self.variables | {
            f"{name}_{measure}": part[measure]
            for name, part in self.parts.items()
            for measure in ("phr", "wt_percent", "index")
            if measure in part
        }
        self.bounds = {name: ends for blend in self.blends for name, ends in blend.items()}
        self.bounds |= {name: (ends["min"], ends["max"]) for name, ends in self.ranges.items()}

    def draw(self, count, rng):
        """Uniform draws."""
        inputs = {}
        for blend in self.blends:
            low, high = np.array(list(blend.values())).T
            kept = np.empty((0, len(blend)))
            while len(kept) < count:
                shares = low + (1 - low.sum()) * rng.dirichlet(np.ones(len(blend)), count)
                kept = np.vstack([kept, shares[(shares <= high).all(axis=1)]])
            inputs |= dict(zip(blend, kept[:count].T, strict=True))
        for name, ends in self.ranges.items():
            half = ends.get("step", 0) / 2
            inputs[name] = self._allowed(
                name, rng.uniform(ends["min"] - half, ends["max"] + half, count)
            )
        return inputs

    def near(self, inputs, spread, rng):
        """A random neighbour of each row. `spread` is a share of each input's range."""
        moved = {
            name: inputs[name] + spread * (high - low) * rng.normal(size=len(inputs[name]))
            for name, (low, high) in self.bounds.items()
        }
        for blend in self.blends:
            shares = np.column_stack([moved[name] for name in blend])
            shares = nearest_blend(shares, *np.array(list(blend.values())).T)
            moved |= dict(zip(blend, shares.T, strict=True))
        return moved | {name: self._allowed(name, moved[name]) for name in self.ranges}

    def _allowed(self, name, values):
        low, high = self.bounds[name]
        if step := self.ranges[name].get("step"):
            values = low + step * np.round((values - low) / step)
        return np.clip(values, low, high)

    def grams(self, inputs):
        """The batch by material, dosed by the data sheets' equivalent weights."""
        shares = {
            name: {each: inputs[each] if len(part["of"]) > 1 else 1.0 for each in part["of"]}
            for name, part in self.parts.items()
        }

        def amounts(measure):
            return {n: inputs[f"{n}_{measure}"] for n, p in self.parts.items() if measure in p}

        def equivalents(part):
            return sum(
                share / weight(self.materials[name][key])
                for name, share in shares[part].items()
                for key, weight in GRAMS_PER_EQUIVALENT.items()
                if key in self.materials[name]
            )

        mass = {next(iter(self.parts)): 100.0} | amounts("phr")
        to_match = sum(phr * equivalents(part) for part, phr in mass.items())
        mass |= {part: i * to_match / equivalents(part) for part, i in amounts("index").items()}
        whole = sum(mass.values()) / (1 - sum(amounts("wt_percent").values()) / 100)
        mass |= {part: whole * percent / 100 for part, percent in amounts("wt_percent").items()}
        return {
            name: share * mass[part] * self.batch_g / whole
            for part in self.parts
            for name, share in shares[part].items()
        }

    def cost(self, grams):
        """The price of a kg."""
        return sum(g * self.materials[n]["price"] for n, g in grams.items()) / sum(grams.values())
