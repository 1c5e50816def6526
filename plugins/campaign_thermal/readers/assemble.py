"""Turn the blocks of one result into a Run: units, missing cells, time, and derived signals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from campaign.plugin import CampaignError, Field, Message, Remedy
from campaign.plugin.tables import ZERO_C_K
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import clock, vendors
from campaign_thermal.readers.blocks import Block
from campaign_thermal.readers.columns import CHOSEN_BY_USER, Column, one_each
from campaign_thermal.readers.geometry import stated_modulus_kind
from campaign_thermal.readers.own_axes import on_one_axis
from campaign_thermal.readers.results import StoredTest
from campaign_thermal.readers.signals import BY_UNIT_ALONE, UNITS, ZERO_C, is_per_mass, unit_key
from campaign_thermal.readers.techniques import SIGNALS, Technique
from campaign_thermal.run import Floats, Run
from campaign_thermal.segments import find_segments

ALWAYS_FINITE = ("time", "temperature", "program", "heat_flow", "conversion", "conversion_rate")
OPTIONAL = ("mass", "program", "complex", "viscosity", "conversion_rate", "reversing")
EXAMPLE_UNITS = {"time": "min", "temperature": "C", "heat_flow": "mW", "conversion_rate": "1/s"}
SHARES_UNIT_WITH = {"program": "temperature", "loss": "storage", "storage": "loss"}
PLAUSIBLE_C = (-ZERO_C_K, 2000.0)
# For each signal: its possible range, and what to say of a value outside it.
POSSIBLE = {
    "temperature": (PLAUSIBLE_C, "°C is not a possible temperature"),
    "program": (PLAUSIBLE_C, "°C is not a possible temperature"),
    "time": ((-1e10, 1e10), "s is not a possible time"),
}
PLAUSIBLE_MG = (1e-3, 1e5)
# No polymer is scanned from below 100 K, so smaller numbers are degrees Celsius.
LEAST_KELVIN = 100.0

Signals = dict[str, Floats]


@dataclass
class Assembly:
    """The work of building one result's Run.

    `units` holds those given with `--unit`, by signal. `notes` gathers what was assumed, and
    `unitless` the signals that are kept as exported because no unit is known.
    """

    result: StoredTest
    technique: Technique
    vendor: vendors.Vendor
    options: ReadOptions
    units: Mapping[str, str]
    notes: list[str] = field(default_factory=list)
    unitless: set[str] = field(default_factory=set)

    def run(self) -> Run:
        """The result as a Run. Raises CampaignError for a bad cell, or a missing unit or signal."""
        signals, places = self._rows()
        path = self.result.tables[0][0].sheet.path
        self._fill_in(signals)
        if "time" in signals:
            signals["time"] = clock.continuous(
                signals["time"], lambda row: self._place_in_file(places[row])
            )
        mass_mg = self._mass_mg(signals)
        hz = signals.get("frequency", np.ones(1))
        # Frequencies that are measured at once do share a time.
        is_one_wave = self.technique == "rheometer" and len(np.unique(hz[hz > 0])) <= 1
        if is_one_wave or {"heat_flow", "heat_flow_w_g"} & set(signals):
            signals["time"] = clock.spread_ties(signals["time"])
        for name in ("heat_flow", "reversing"):
            if mass_mg and name in signals:
                signals[f"{name}_w_g"] = signals[name] / mass_mg
        _derive_moduli(signals)
        programme = signals.get("program", signals.get("temperature"))
        headers = "\n".join(column.header for column in self.result.tables[0][1])
        description = f"{headers}\n{self.result.text}"
        return Run(
            source=str(path),
            name=self.result.name,
            vendor=self.vendor.name,
            time_s=signals.get("time"),
            time_unit_known="time" not in self.unitless,
            temperature_c=signals.get("temperature"),
            program_c=signals.get("program"),
            heat_flow_mw=signals.get("heat_flow"),
            heat_flow_w_g=signals.get("heat_flow_w_g"),
            reversing=signals.get("reversing_w_g" if "heat_flow_w_g" in signals else "reversing"),
            mass_mg=mass_mg,
            exotherm=self.options.exotherm or vendors.stated_direction(description),
            storage_pa=signals.get("storage"),
            loss_pa=signals.get("loss"),
            modulus_unit_known=not self.unitless & {"storage", "loss"},
            modulus_kind=stated_modulus_kind(description) if self.technique == "dma" else None,
            tan_delta=signals.get("tan_delta"),
            frequency_hz=signals.get("frequency"),
            viscosity_pa_s=signals.get("viscosity"),
            conversion=signals.get("conversion"),
            conversion_rate_per_s=signals.get("conversion_rate"),
            segments=() if programme is None else find_segments(signals.get("time"), programme),
            notes=tuple(dict.fromkeys(self.notes)),
        )

    def _place_in_file(self, place: Floats) -> str:
        """The file and row, for a message, of a (table, position) pair from `_rows`."""
        table, position = map(int, place)
        return self.result.tables[table][0].place(position)

    def _rows(self) -> tuple[Signals, Floats]:
        """All tables end to end, in the order measured; and each row's table and position."""
        parts, places = [], []
        for number, (block, columns) in enumerate(self.result.tables):
            for part in self._by_frequency(block, columns):
                parts.append(part)
                places.append(np.c_[np.full(len(block.rows), number), np.arange(len(block.rows))])
        shared = set.intersection(*map(set, parts))
        if self.technique == "rheometer" and "time" in shared:
            # One interval may oscillate and the next rotate: each lacks the other's signals.
            shared = set.union(*map(set, parts)) - set(ALWAYS_FINITE) | shared
            parts = [dict.fromkeys(shared, np.nan * part["time"]) | part for part in parts]
        if shared != set(parts[0]) and not shared & {"heat_flow", "heat_flow_w_g", "storage"}:
            raise CampaignError("The tables in this file hold different signals.", "Export one.")
        signals = {name: np.concatenate([part[name] for part in parts]) for name in shared}
        place = np.concatenate(places)
        complete = np.ones(len(place), dtype=bool)
        for name in shared & {*ALWAYS_FINITE, "heat_flow_w_g"}:
            complete &= np.isfinite(signals[name])
        rows = np.flatnonzero(complete)
        if len(rows) < 2:
            raise CampaignError("The file has almost no complete rows.", "Export it again.")
        if "time" in signals:
            frequency = signals["frequency"][rows] if "frequency" in signals else None
            rows = rows[clock.measured_order(signals["time"][rows], frequency)]
        elif "temperature" in signals:
            rows = rows[clock.unshuffled(signals["temperature"][rows])]
        signals = {name: values[rows] for name, values in signals.items()}
        for name in sorted(shared & set(POSSIBLE)):
            (low, high), what = POSSIBLE[name]
            if (outside := (signals[name] < low) | (signals[name] > high)).any():
                raise CampaignError(
                    f"{signals[name][outside][0]:g} {what}.",
                    "Check the unit, and that no spreadsheet has dropped the decimal mark.",
                    self._place_in_file(place[rows[outside][0]]),
                )
        return signals, place[rows]

    def _by_frequency(self, block: Block, columns: Sequence[Column]) -> list[Signals]:
        """A table's signals: one set, or one for each frequency that has its own columns."""
        frequencies: list[float | None] = [
            *sorted({hz for column in columns if (hz := column.heading.frequency_hz)})
        ]
        sets = []
        for hz in frequencies or [None]:
            own = [column for column in columns if column.heading.frequency_hz in (hz, None)]
            chosen = one_each(block, own, SIGNALS[self.technique])
            raw, notes = on_one_axis(block, chosen)
            self.notes += notes + [
                Message(
                    f"'{column.header[:40]}' was taken as the {signal.replace('_', ' ')}, ",
                    "by its unit (see ",
                    Field("column"),
                    ").",
                )
                for signal, column in chosen.items()
                if column.heading.rank == BY_UNIT_ALONE and self.vendor is vendors.PLAIN_TABLE
            ]
            if "instrument_baseline" in raw:
                baseline = np.nan_to_num(raw.pop("instrument_baseline"))
                if "heat_flow" in raw and "unsubtracted" in chosen["heat_flow"].header.casefold():
                    raw["heat_flow"] = raw["heat_flow"] - baseline
            if "heat_flow" in raw:
                raw["heat_flow"] = self._heat_flow(raw["heat_flow"], chosen["heat_flow"])
            signals: Signals = {}
            for signal, values in raw.items():
                signals |= self._converted(signal, chosen[signal], values)
            if "frequency" not in signals and "frequency" in SIGNALS[self.technique]:
                hz = hz or vendors.stated_frequency_hz(block.title)
            if hz:
                signals["frequency"] = np.full(len(block.rows), hz)
            sets.append(signals)
        return sets

    def _heat_flow(self, values: Floats, column: Column) -> Floats:
        """The heat flow, calibrated if it is in counts. A constant column is refused."""
        if len(values) > 1 and values[0] and (values == values[0]).all():
            raise CampaignError(
                f"'{column.header[:40]}' (column {column.index + 1}) is constant, so it is not the "
                "heat flow.",
                Message("To name the right one, ", Remedy("column", example="heat_flow=2"), "."),
                field="column",
            )
        if counts := vendors.stated_number(self.vendor.counts_per_mw, self.result.text):
            self.notes.append(f"The signal was read as {counts:g} counts to a mW, from the header.")
            return values / counts
        return values

    def _converted(self, signal: str, column: Column, values: Floats) -> Signals:
        """The signal in its own unit, or nothing if it is optional and its unit is unknown."""
        like = SHARES_UNIT_WITH.get(signal, signal)
        unit = self.units.get(signal) or column.heading.unit or self.units.get(like)
        unit = unit or self.vendor.units.get(signal) or self._evident_unit(signal, values)
        key = unit_key(unit)
        if key in UNITS[signal]:
            zero = ZERO_C.get(key, 0.0) if like == "temperature" else 0.0
            is_heat = signal in ("heat_flow", "reversing")
            name = f"{signal}_w_g" if is_heat and is_per_mass(unit) else signal
            return {name: (values - zero) * UNITS[signal][key]}
        scale_free = signal in ("storage", "loss", "complex", "viscosity")
        if not unit and (scale_free or (signal, self.technique) == ("time", "rheometer")):
            self.unitless.add(signal)
            return {signal: values}
        optional = signal in OPTIONAL
        if signal not in self.units and (optional or (signal, self.technique) == ("time", "dma")):
            if signal not in ("mass", "program", "complex"):
                left_out = f"'{column.header[:40]}' has no known unit and was left out. To use it, "
                self.notes.append(Message(left_out, Remedy("unit", example=f"{signal}=UNIT"), "."))
            return {}
        if signal == "heat_flow" and key.startswith(("uv", "mv")):
            raise CampaignError(
                f"The heat flow is a sensor's voltage ('{unit[:20]}', column {column.index + 1}).",
                "Export it with the sensitivity calibration applied, in mW or W/g.",
            )
        problem = f"'{unit[:20]}' is not a unit of" if unit else "The file names no unit for"
        example = EXAMPLE_UNITS.get(signal, next(iter(UNITS[signal])))
        raise CampaignError(
            f"{problem} {signal.replace('_', ' ')} (column {column.index + 1}).",
            Message("To state the unit, ", Remedy("unit", example=f"{signal}={example}"), "."),
            field="unit",
        )

    def _evident_unit(self, signal: str, values: Floats) -> str:
        """The unit that a column with none must have, judged by its values; or empty."""
        if signal in ("temperature", "program") and (values < LEAST_KELVIN).any():
            self.notes.append("The file names no unit of temperature; its values fit °C, not K.")
            return "°C"
        if signal == "conversion":
            return "%" if (values > 1.5).any() else "1"
        return {"tan_delta": "1", "frequency": "Hz"}.get(signal, "")

    def _fill_in(self, signals: Signals) -> None:
        """Add the signals that have no column, from an option or the header, in place."""
        count = len(next(iter(signals.values())))
        text = self.result.text
        if "frequency" not in signals and (hz := vendors.stated_frequency_hz(text)):
            signals["frequency"] = np.full(count, hz)
        if "temperature" not in signals and (hold_c := self.options.hold_c) is not None:
            _check_range("The hold's temperature", hold_c, PLAUSIBLE_C, "hold")
            signals["temperature"] = np.full(count, hold_c)
        rate = self.options.rate_k_min
        rate = vendors.stated_rate_k_min(text) if rate is None else rate
        if "time" not in signals and "temperature" in signals and rate is not None:
            _check_range("The heating rate", rate, (1e-3, 1e6), "rate")
            signals["time"] = _time_at_rate(signals["temperature"], rate)
        if self.technique not in ("dsc", "cure"):
            return
        if "temperature" not in signals:
            raise CampaignError(
                "The file has no temperature column.",
                Message(
                    "To name it, ",
                    Remedy("column", example="temperature=N"),
                    ". For an isotherm, ",
                    Remedy("hold", example="120"),
                    " in °C.",
                ),
            )
        if "time" not in signals:
            raise CampaignError(
                "The file has no time column, so the heating rate is unknown.",
                Message(
                    Remedy("rate", example="10"),
                    " in K/min, or ",
                    Remedy("column", example="time=N"),
                    " to name the column.",
                ),
                field="rate",
            )

    def _mass_mg(self, signals: Signals) -> float | None:
        """The sample's mass from `--mass`, the header or a column, in that order."""
        if self.technique not in ("dsc", "cure"):
            return None
        block, columns = self.result.tables[0]
        # With samples side by side, the header's first mass may be another sample's.
        named = [column for column in columns if column.heading.rank == CHOSEN_BY_USER]
        is_shared = any(block.headers.count(column.header) > 1 for column in named if column.header)
        stated_mg = None
        if not is_shared:
            stated_mg = vendors.stated_mass_mg(self.result.mass_text, self.vendor)
        if stated_mg is None and "mass" in signals and signals["mass"][0] > 0:
            stated_mg = float(signals["mass"][0])
        given_mg = self.options.mass_mg
        if given_mg is not None and "heat_flow_w_g" in signals:
            self.notes.append(
                Message(
                    "The heat flow is already per gram, so ", Field("mass"), " changes nothing."
                )
            )
        elif given_mg is not None and stated_mg not in (None, given_mg):
            self.notes.append(
                Message(Field("mass"), f" {given_mg:g} replaces the file's {stated_mg:g} mg.")
            )
        mass_mg = stated_mg if given_mg is None else given_mg
        if mass_mg is not None:
            _check_range("The sample mass in mg", mass_mg, PLAUSIBLE_MG, "mass")
        return mass_mg


def _check_range(name: str, value: float, plausible: tuple[float, float], option: str) -> None:
    low, high = plausible
    if not (math.isfinite(value) and low <= value <= high):
        hint = Message("Give ", Field(option), f" from {low:g} to {high:g}.")
        raise CampaignError(f"{name} cannot be {value:g}.", hint, field=option)


def _time_at_rate(temperature_c: Floats, rate_k_min: float) -> Floats:
    """The time in s of each row of a ramp at this rate. Scatter does not count as travel."""
    travelled_k = np.zeros(len(temperature_c))
    for leg in find_segments(None, temperature_c):
        values = temperature_c[leg.rows] * (-1 if leg.kind == "cooling" else 1)
        travelled_k[leg.start + 1 : leg.stop] = np.diff(np.maximum.accumulate(values))
    return np.cumsum(travelled_k) * 60 / rate_k_min


def _derive_moduli(signals: Signals) -> None:
    """Add whichever of storage modulus, loss modulus and tan δ the others give, in place."""
    if (
        "phase" in signals
        and "tan_delta" not in signals
        and not {"storage", "loss"} <= set(signals)
    ):
        signals["tan_delta"] = np.tan(signals["phase"])
    if {"complex", "tan_delta"} <= set(signals) and not {"storage", "loss"} & set(signals):
        signals["storage"] = signals["complex"] / np.hypot(1, signals["tan_delta"])
    storage, loss, tan_delta = (signals.get(name) for name in ("storage", "loss", "tan_delta"))
    if tan_delta is None and storage is not None and loss is not None:
        signals["tan_delta"] = loss / np.where(storage == 0, np.nan, storage)
    elif loss is None and storage is not None and tan_delta is not None:
        signals["loss"] = storage * tan_delta
    elif storage is None and loss is not None and tan_delta is not None:
        signals["storage"] = loss / np.where(tan_delta == 0, np.nan, tan_delta)
