"""Names as a reader should see them: 'Cure temperature (°C)' for cure_c."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from campaign.domain.experiment import Experiment
from campaign.domain.units import quantity, same_unit

ABBREVIATIONS = "AHEW CTE CTI DMA DSC EEW HDT ILSS LOI MD NCO OH RH TGA TMA UTS UV VOC"
ABBREVIATIONS += " GP KNN LASSO SVR"  # of models
SYMBOLS = "Df Dk Ea G1c GIc K1c KIc pH Td Tg Tm Shore Izod Charpy Friedman Kissinger"
SPELLINGS = {word.lower(): word for word in f"{ABBREVIATIONS} {SYMBOLS}".split()}
SPELLINGS |= {"temp": "temperature", "delta": "δ"}
SELF_EXPLAINING = {
    "temperature": {"temperature", "point", "tg", "tm", "td", "hdt", "ambient"},
    "time": {"time", "life", "duration", "age", "delay"},
}
"""By what a unit measures, the words that say so. Without one, cure_c and cure_h would be alike."""

METHODS = {
    "dma_tan_delta": "DMA, tan δ peak",
    "dma_loss_peak": "DMA, loss modulus peak",
    "dma_onset": "DMA, storage modulus onset",
    "dma_inflection": "DMA, storage modulus inflection",
    "gel_crossover": "rheometer, G′ = G″ crossover",
    "gel_winter_chambon": "rheometer, Winter–Chambon criterion",
    "gel_viscosity": "rheometer, viscosity rise",
}
"""The methods whose names do not say enough by themselves."""

STRATEGIES = {
    "random": "covering the space",
    "optimize": "seeking the best",
    "explore": "exploring the unknown",
    "steer": "aiming at the window",
    "meet": "aiming at the limits",
    "added": "added by hand",
}


class Title(NamedTuple):
    """What an input, an outcome or a quantity is called."""

    term: str
    """Within a sentence: 'cure temperature'."""
    heading: str
    """Standing alone: 'Cure temperature'."""

    @classmethod
    def of(cls, term: str) -> "Title":
        """The title whose heading is this term with a capital."""
        return cls(term, capitalised(term))


def capitalised(text: str) -> str:
    """The text with a capital first letter, unless it starts with a symbol such as k or pH."""
    is_word = re.match(r"[^\W\d_]{2}|a ", text) and text.split()[0].islower()
    return text[0].upper() + text[1:] if is_word else text


def listed(items: Iterable[object], word: str = "and") -> str:
    """Write 'a', 'a and b' or 'a, b and c', or likewise with another `word`."""
    *first, last = [*map(str, items)] or [""]
    return f"{', '.join(first)} {word} {last}" if first else last


def spelt_out(name: str) -> str:
    """A name in words, with the field's abbreviations: 'Tg DSC' for tg_dsc."""
    words = name.replace("_", " ").split() or [name]
    spelt = [word.upper() if len(word) == 1 else SPELLINGS.get(word, word) for word in words]
    return " ".join(spelt) if len(words) > 1 or len(name) > 1 else name


def readable(name: str, unit: str = "") -> str:
    """A name in words, without an ending that only repeats its `unit`.

    So cure_c in °C is 'cure temperature', and shear_mpa in MPa is 'shear'.
    """
    words = name.split("_")
    for kept in range(1, len(words)):
        if same_unit("_".join(words[kept:]), unit):
            stem, measured = spelt_out("_".join(words[:kept])), quantity(unit)
            telling = SELF_EXPLAINING.get(measured or "")
            is_vague = telling and telling.isdisjoint(stem.lower().split())
            return f"{stem} {measured}" if is_vague else stem
    return spelt_out(name)


def method_title(method: str | None) -> str:
    """A test `method` within a sentence: 'DMA, tan δ peak' for dma_tan_delta. None gives ''."""
    if not method:
        return ""
    first, _, rest = method.partition("_")
    if first in ("iso", "astm", "din", "en", "iec", "ul"):
        return method.replace("_", " ").upper()
    is_of_instrument = rest and first in ("dma", "dsc", "tma", "kinetics")
    words = f"{spelt_out(first)}, {spelt_out(rest)}" if is_of_instrument else spelt_out(method)
    return METHODS.get(method, words)


def strategy_title(strategy: str) -> str:
    """What a strategy does, within a sentence: 'seeking the best' for optimize."""
    return STRATEGIES.get(strategy, strategy)


def phase_title(origin: str) -> str:
    """A run's `origin` for a legend or a table: '2: seeking the best' for '2: optimize'."""
    phase, colon, strategy = origin.rpartition(": ")
    return f"{phase}{colon}{strategy_title(strategy)}"


def origin_title(run: Experiment) -> str:
    """How a run came about, within a sentence: 'aiming at the limits', or 'a repeat of run 3'."""
    if run.source:
        return f"from {run.source}"
    return f"a repeat of run {run.repeat_of}" if run.repeat_of else strategy_title(run.strategy)
