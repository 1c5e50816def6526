"""The storage modulus of the glass and of the rubber, and the crosslink density."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from campaign.plugin import Field, Message, Remedy
from campaign.plugin.tables import ZERO_C_K, convert
from campaign_thermal.bounds import ROOM_C
from campaign_thermal.coherence import STIFFNESS, out_of_order
from campaign_thermal.dma.storage import last_sound_c
from campaign_thermal.dma.trace import Trace
from campaign_thermal.dma.transition import Transition
from campaign_thermal.gas_constant import GAS_CONSTANT_J
from campaign_thermal.settings import ModulusKind
from campaign_thermal.shapes import Line

GLASSY, RUBBERY, CROSSLINKS = "glassy modulus", "rubbery modulus", "crosslink density"
USUAL_GAP_K = 40.0  # between Tg and where a modulus is read
LEAST_GAP_K = 25.0
WIDEST_GAP_K = 100.0
_REACH_K = 5.0  # each side of where a modulus is read
_STEEPEST_GLASS, _STEEPEST_RUBBER = 0.008, 0.004  # decades a kelvin: 20 and 10 % in 10 K
_STIFFEST_RUBBER_MPA = 500.0  # as E′


@dataclass(frozen=True)
class ModuliOptions:
    """Which modulus the file holds, and at what °C to read it. None leaves it to the analysis."""

    kind: ModulusKind | None = None
    glassy_at_c: float | None = None
    rubbery_at_c: float | None = None


@dataclass(frozen=True)
class ModulusPoint:
    """The storage modulus at one temperature."""

    temperature_c: float
    modulus_mpa: float


@dataclass(frozen=True)
class Moduli:
    """A sweep's moduli and crosslink density.

    Where one is None, `missing` has a sentence on why, under `GLASSY`, `RUBBERY` or `CROSSLINKS`.
    """

    kind: ModulusKind | None = None
    glassy: ModulusPoint | None = None
    rubbery: ModulusPoint | None = None
    crosslink_density_mol_m3: float | None = None
    missing: Mapping[str, str] = field(default_factory=dict)


def no_moduli(reason: str) -> Moduli:
    """The Moduli of a sweep that gives none. `reason` is a clause to follow "No moduli:"."""
    return Moduli(
        missing=dict.fromkeys((GLASSY, RUBBERY, CROSSLINKS), Message("No moduli: ", reason, "."))
    )


def read_moduli(found: Transition, log_storage: Trace, options: ModuliOptions) -> Moduli:
    """The moduli on each side of a transition, from log10 of the storage modulus in Pa.

    The crosslink density is that of rubber elasticity, E′/3RT or G′/RT, in mol of network chains
    per m³.

    `found` is the transition, and `options` say where to read. The moduli are in MPa.
    """
    glassy = _glassy(found, log_storage, options.glassy_at_c)
    rubbery = _rubbery(found, log_storage, options.rubbery_at_c)
    if isinstance(glassy, ModulusPoint) and isinstance(rubbery, ModulusPoint):
        levels = {GLASSY: glassy.modulus_mpa, RUBBERY: rubbery.modulus_mpa}
        if out_of_order(STIFFNESS, levels):
            return no_moduli("the specimen would be stiffer as a rubber than as a glass")
    missing: dict[str, str] = {}
    density = None
    if isinstance(glassy, str):
        missing[GLASSY] = Message(f"No {GLASSY}: ", glassy, ".")
    if isinstance(rubbery, str):
        missing[RUBBERY] = missing[CROSSLINKS] = Message(
            f"No {RUBBERY} or {CROSSLINKS}: ", rubbery, "."
        )
    else:
        tensile_mpa = rubbery.modulus_mpa * (3 if options.kind == "shear" else 1)
        if tensile_mpa > _STIFFEST_RUBBER_MPA:
            missing[CROSSLINKS] = (
                f"No {CROSSLINKS}: {rubbery.modulus_mpa:.0f} MPa is too stiff for a rubber, so "
                "fibres, filler or crystals carry the load."
            )
        else:
            kelvin = rubbery.temperature_c + ZERO_C_K
            density = convert(tensile_mpa, "MPa", "Pa") / (3 * GAS_CONSTANT_J * kelvin)
    return Moduli(
        options.kind,
        None if isinstance(glassy, str) else glassy,
        None if isinstance(rubbery, str) else rubbery,
        density,
        missing,
    )


def _glassy(found: Transition, log_storage: Trace, asked_c: float | None) -> ModulusPoint | str:
    """The modulus where the glass is still level, or a clause that says why there is none."""
    start_c, tg_c = float(log_storage.x[0]), found.tan_delta_c
    if asked_c is not None:
        if not start_c <= asked_c < tg_c:
            return Message(
                Field("glassy-at"), f" must lie between the scan's start, {start_c:.1f} °C, and Tg"
            )
        return _level(log_storage, asked_c)
    usual_c = max(min(ROOM_C, tg_c - USUAL_GAP_K), start_c)
    trials_c = np.arange(usual_c, start_c - 1e-9, -_REACH_K)
    for at_c in trials_c[trials_c <= tg_c - LEAST_GAP_K]:
        if _steepness(log_storage, at_c) <= _STEEPEST_GLASS:
            return _level(log_storage, at_c)
    return f"the specimen is already softening when the scan starts, at {start_c:.0f} °C"


def _rubbery(found: Transition, log_storage: Trace, asked_c: float | None) -> ModulusPoint | str:
    """The modulus on the rubbery plateau, or a clause that says why there is none."""
    tg_c = found.tan_delta_c
    end_c = last_sound_c(log_storage, tg_c + LEAST_GAP_K / 2)
    if asked_c is not None:
        if not tg_c < asked_c <= end_c:
            return Message(
                Field("rubbery-at"),
                f" must lie between Tg and the last sound point, {end_c:.1f} °C",
            )
        return _level(log_storage, asked_c)
    if found.cured_on_by:
        return "the network changed during the scan"
    if found.is_shoulder:
        return "the specimen flows"
    if found.softens_again:
        again = "the specimen softens again in a later transition. To read it before that, "
        return Message(again, Remedy("rubbery-at", example="C"))
    usual_c = min(tg_c + USUAL_GAP_K, end_c)
    if usual_c < tg_c + LEAST_GAP_K:
        return f"the modulus is measured only to {end_c:.0f} °C, short of Tg + {LEAST_GAP_K:g} K"
    # A wide transition reaches its plateau later.
    for at_c in np.arange(usual_c, min(tg_c + WIDEST_GAP_K, end_c) + 1e-9, _REACH_K):
        if _steepness(log_storage, at_c) <= _STEEPEST_RUBBER:
            return _level(log_storage, at_c)
    return "the modulus does not level off above Tg"


def _line_near(log_storage: Trace, at_c: float, reach_k: float) -> Line:
    distance_k = np.abs(log_storage.x - at_c)
    near = distance_k <= max(reach_k, np.sort(distance_k)[2])
    return Line.fit(log_storage.x[near], log_storage.y[near])


def _steepness(log_storage: Trace, at_c: float) -> float:
    """How fast the modulus changes around a temperature, in decades per kelvin."""
    return abs(_line_near(log_storage, at_c, 2 * _REACH_K).slope)


def _level(log_storage: Trace, at_c: float) -> ModulusPoint:
    storage_pa = 10 ** _line_near(log_storage, at_c, _REACH_K).at(at_c)
    return ModulusPoint(float(at_c), convert(storage_pa, "Pa", "MPa"))
