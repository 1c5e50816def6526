"""From shares and amounts to grams, and from grams to all that is computed from them."""

from campaign.composition.composition import Composition
from campaign.composition.recipe import Recipe

__all__ = ["Composition", "Recipe"]
