"""The signals each kind of analysis uses, and what to say when a file lacks them."""

from collections.abc import Collection
from typing import Literal

Technique = Literal["dsc", "dma", "rheometer", "cure"]

_CLOCK = ("time", "temperature", "program")
_HEAT = ("heat_flow", "instrument_baseline", "mass")
_MODULI = ("storage", "loss", "complex", "tan_delta", "phase", "frequency")
SIGNALS: dict[Technique, tuple[str, ...]] = {
    "dsc": (*_CLOCK, *_HEAT, "reversing"),
    "cure": (*_CLOCK, *_HEAT, "conversion", "conversion_rate"),
    "dma": _CLOCK + _MODULI,
    "rheometer": (*_CLOCK, *_MODULI, "viscosity"),
}


def lacking(technique: Technique, signals: Collection[str]) -> str | None:
    """The first signal that the technique needs and is not among `signals`; None if all are."""
    have = set(signals)
    damping = bool(have & {"tan_delta", "phase"}) or {"storage", "loss"} <= have
    temperature = bool(have & {"temperature", "program"})
    needs = {
        "dsc": {"heat_flow": "heat_flow" in have, "temperature": temperature or "time" in have},
        "cure": {
            "heat_flow": bool(have & {"heat_flow", "conversion", "conversion_rate"}),
            "temperature": temperature or "time" in have,
        },
        "dma": {"tan_delta": damping, "temperature": temperature},
        "rheometer": {"storage": damping or "viscosity" in have, "time": "time" in have},
    }[technique]
    return next((signal for signal, present in needs.items() if not present), None)


def looks_like(
    technique: Technique, signals: Collection[str], headers: Collection[str]
) -> str | None:
    """What other kind of run a table is, in words such as 'a DSC run'; None if that is unclear."""
    if "heat_flow" in signals:
        return "a DSC run"
    if {"storage", "loss", "tan_delta", "viscosity"} & set(signals):
        return None if technique in ("dma", "rheometer") else "a DMA or rheometer run"
    if any(header.casefold().startswith(("mass", "weight", "tg (")) for header in headers):
        return "a thermogravimetric run"
    return None
