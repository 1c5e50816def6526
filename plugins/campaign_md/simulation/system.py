"""SYSTEM.yaml, and the plan of a run that follows from it."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, StringConstraints, field_validator, model_validator

from campaign.plugin import CampaignError
from campaign.plugin.settings import Share, Strict, YamlFile, invalid
from campaign_md.analysis.glass import Quantity
from campaign_md.simulation.chemistry import Chemistry, Monomer, count_molecules, read_monomers
from campaign_md.simulation.protocol import (
    DEFAULT_CURE_K,
    FASTEST_RATE_K_NS,
    LEAST_ATOMS,
    PRESETS,
    Leg,
    PresetName,
    Protocol,
)

_LEAST_SCAN_K = 200
_CURE_RANGE_K = (273, 700)


class MonomerEntry(Strict):
    """One monomer: `NAME: {smiles: ..., parts: ...}`, or just `NAME: SMILES`."""

    smiles: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]
    parts: float | None = Field(default=None, ge=1e-6, le=1e6)


class ProtocolChanges(Strict):
    """The `protocol` key: fields of Protocol to change. None keeps the preset's value."""

    atoms: int | None = Field(default=None, ge=300, le=100_000)
    replicas: int | None = Field(default=None, ge=1, le=50)
    rate_k_ns: float | None = Field(default=None, ge=1, le=250_000)
    hot_k: float | None = Field(default=None, ge=350, le=900)
    cold_k: float | None = Field(default=None, ge=50, le=500)
    cure_k: float | None = None
    heating: bool | None = None

    @field_validator("cure_k")
    @classmethod
    def _cure_is_in_kelvin(cls, cure_k: float) -> float:
        coldest_k, hottest_k = _CURE_RANGE_K
        if not coldest_k <= cure_k <= hottest_k:
            raise invalid(
                f"cure_k is in kelvin, from {coldest_k} to {hottest_k}: write 100 °C as 373."
            )
        return cure_k


def _lower_case(given: Any) -> Any:
    return given.lower() if isinstance(given, str) else given


class TgMethod(Strict):
    """How Tg is read from the scans. The dynamics do not depend on it.

    `by` is the quantity that the two lines are fitted to, on every leg. `leg` is the one whose Tg
    goes into the table for `analyze tg-cure`.
    """

    by: Annotated[Quantity, BeforeValidator(_lower_case)] = "density"
    leg: Annotated[Leg, BeforeValidator(_lower_case)] = "cooling"


def _expand_bare_smiles(given: Any) -> Any:
    return {"smiles": given} if isinstance(given, str) else given


class System(Strict):
    """The contents of SYSTEM.yaml."""

    monomers: dict[str, Annotated[MonomerEntry, BeforeValidator(_expand_bare_smiles)]] = Field(
        max_length=10
    )
    ratio: float | None = Field(default=None, ge=0.1, le=10)
    cure: list[Share] = Field(min_length=1, max_length=30)
    preset: Annotated[PresetName, BeforeValidator(_lower_case)] = "screen"
    protocol: ProtocolChanges = ProtocolChanges()
    tg: TgMethod = TgMethod()
    seed: int = Field(default=1, ge=0, lt=2**32)

    @field_validator("cure", mode="before")
    @classmethod
    def _one_or_several(cls, given: Any) -> Any:
        return [given] if isinstance(given, str) else given

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not all(0 <= level <= 1 for level in self.cure):
            raise invalid("A degree of cure is between 0 and 1: write half as 0.5 or 50%.", "cure")
        if len(set(self.cure)) < len(self.cure):
            raise invalid(
                "A degree of cure is given twice. Write decimals with a point: [0.2, 0.5].", "cure"
            )
        if self.tg.leg == "heating" and self.protocol.heating is False:
            raise invalid(
                "Tg cannot be read on heating with `heating: no` under `protocol`. Remove one.",
                "tg",
            )
        return self


@dataclass(frozen=True)
class Plan:
    """What will be simulated: the monomers, how many molecules of each, and the settings."""

    chemistry: Chemistry
    monomers: tuple[Monomer, ...]
    counts: tuple[int, ...]
    asked_cure: tuple[float, ...]
    preset: PresetName
    protocol: Protocol
    seed: int
    tg: TgMethod
    stated_cure_k: float | None  # None where the file leaves the cure temperature to the preset

    @property
    def atoms(self) -> int:
        """The number of atoms in the box."""
        return sum(n * each.atoms for each, n in zip(self.monomers, self.counts, strict=True))

    @property
    def groups(self) -> tuple[int, int]:
        """The numbers of isocyanate or epoxy groups, and of active hydrogens, in the box."""
        filled = list(zip(self.monomers, self.counts, strict=True))
        return (
            sum(n * len(each.acceptors) for each, n in filled),
            sum(n * len(each.donors) for each, n in filled),
        )

    @property
    def target_links(self) -> list[int]:
        """The whole numbers of bonds nearest to the asked degrees of cure, rising."""
        return sorted({round(level * min(self.groups)) for level in self.asked_cure})

    @property
    def grade(self) -> PresetName:
        """The preset that results are labelled with: "smoke" if too small or too fast for a Tg."""
        too_small = self.protocol.atoms < LEAST_ATOMS
        return "smoke" if too_small or self.protocol.rate_k_ns > FASTEST_RATE_K_NS else self.preset

    @property
    def cpu_s(self) -> float:
        """The estimated CPU time of the whole run, in seconds."""
        return self.protocol.cpu_s(self.atoms, len(self.target_links), max(self.asked_cure))

    @property
    def identity(self) -> dict[str, object]:
        """The settings that saved work depends on, as values that JSON can hold.

        The replicas, the heating leg and the way to Tg are not among them, so they can change
        between sittings.
        """
        settings = asdict(self.protocol)
        del settings["replicas"], settings["heating"]
        if self.protocol.cure_k == DEFAULT_CURE_K:
            del settings["cure_k"]  # so that folders saved without this key still resume
        return {
            "format": 1,
            "monomers": [each.smiles for each in self.monomers],
            "molecules": list(self.counts),
            "cure": self.target_links,
            "seed": self.seed,
            **settings,
        }


def read_plan(path: Path, preset: PresetName | None = None) -> Plan:
    """The plan for a SYSTEM.yaml. A `preset` overrides the file's.

    Raises CampaignError, with the line at fault, for a bad setting or monomer.
    """
    file = YamlFile.read(path)
    system = file.validate(System)
    preset = preset or system.preset
    protocol = replace(PRESETS[preset], **system.protocol.model_dump(exclude_none=True))
    if protocol.hot_k - protocol.cold_k < _LEAST_SCAN_K:
        raise CampaignError(
            f"A scan from {protocol.hot_k:g} to {protocol.cold_k:g} K is too short to show Tg.",
            f"Put hot_k at least {_LEAST_SCAN_K} K above cold_k.",
            file.place("protocol"),
        )
    try:
        chemistry, monomers = read_monomers({n: e.smiles for n, e in system.monomers.items()})
        counts = count_molecules(monomers, *_recipe(system, monomers), protocol.atoms)
    except CampaignError as error:
        place = file.place("monomers", str(error.place))  # chemistry names the monomer at fault
        raise CampaignError(error.cause, error.hint, place) from None
    return Plan(
        chemistry=chemistry,
        monomers=tuple(monomers),
        counts=tuple(counts),
        asked_cure=tuple(system.cure),
        preset=preset,
        protocol=protocol,
        seed=system.seed,
        tg=system.tg,
        stated_cure_k=system.protocol.cure_k,
    )


def _recipe(system: System, monomers: list[Monomer]) -> tuple[list[float], float | None]:
    """Parts by weight, and the ratio of groups unless the parts set it."""
    parts = [system.monomers[each.name].parts for each in monomers]
    for monomer, given in zip(monomers, parts, strict=True):
        blended = sum(bool(each.donors) == bool(monomer.donors) for each in monomers) > 1
        if given is None and blended:
            raise CampaignError(
                f"{monomer.name} is one of a blend, and its amount is not given.",
                "Add `parts`, by weight, to each monomer of the blend.",
                monomer.name,
            )
    ratio = system.ratio
    if ratio is None and not all(parts):
        ratio = 1.0
    return [given or 1.0 for given in parts], ratio
