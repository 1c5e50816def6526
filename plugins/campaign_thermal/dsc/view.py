"""A DSC analysis as JSON and as tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from campaign.plugin.analyses import Answer
from campaign.plugin.output import Block, Document, Grid, Note, Section, method_title, number
from campaign_thermal.dsc.analysis import DscAnalysis
from campaign_thermal.dsc.degree import DegreeOfCure
from campaign_thermal.dsc.exotherm import Exotherm
from campaign_thermal.dsc.leg import LegAnalysis
from campaign_thermal.dsc.plots import plots_of

Analysed = Sequence[tuple[DscAnalysis, DegreeOfCure | None]]
SEGMENT_KEYS = ("number", "kind", "start_c", "end_c", "rate_k_min", "duration_s")
GLASS_HEADERS = ("Onset, °C", "Midpoint, °C", "Inflection, °C", "Δcp, J/(g K)")
GLASS_KEYS = ("onset_c", "midpoint_c", "inflection_c", "end_c", "delta_cp_j_gk")


def as_json(analysed: Analysed) -> dict[str, Any]:
    """What `--json` prints: a result for each run, and the warnings of all."""
    warnings = []
    for analysis, degree in analysed:
        notes = analysis.notes
        if degree and degree.value is None:
            notes.append(degree.note)
        warnings += [f"{analysis.run.label}: " + note for note in notes]
    return {"results": [_result(*each) for each in analysed], "warnings": warnings}


def _result(analysis: DscAnalysis, degree: DegreeOfCure | None) -> dict[str, Any]:
    run, cure = analysis.run, analysis.cure_leg
    tgs_c = {name: leg.glass.midpoint_c for name, leg in analysis.glass_legs.items() if leg.glass}
    ramps = [leg for leg in analysis.legs if leg.curve.segment.kind == "heating"]
    longest = max(ramps or analysis.legs, key=lambda leg: leg.curve.segment.duration_s or 0)
    is_known = cure and analysis.per_mass and not cure.heat_doubts(alone=True)
    return {
        "file": run.source,
        "name": run.name,
        "vendor": run.vendor,
        "mass_mg": run.mass_mg,
        "exotherm_direction": analysis.direction,
        "heating_rate_k_min": (analysis.glass_leg or cure or longest).curve.segment.rate_k_min,
        "tg_c": next(iter(tgs_c.values()), None),
        "tg_by_method_c": tgs_c,
        "peak_c": cure and cure.exotherms[0].peak_c,
        "enthalpy_j_g": cure.exotherms[0].heat if cure and is_known else None,
        "degree_of_cure": degree and degree.value,
        "segments": [_segment(leg) for leg in analysis.legs],
        "reversing_segments": [_segment(leg) for leg in analysis.reversing],
    }


def _segment(leg: LegAnalysis) -> dict[str, Any]:
    return _fields(leg.curve.segment, *SEGMENT_KEYS) | {
        "glass_transition": leg.glass and _fields(leg.glass, *GLASS_KEYS),
        "exotherm": leg.exotherm and _exotherm(leg, leg.exotherm),
        "other_exotherms": [_exotherm(leg, other) for other in leg.exotherms[1:]],
        "events": [_fields(event, "name", "at_c", "evidence", "doubt") for event in leg.events],
    }


def _fields(value: object, *names: str) -> dict[str, Any]:
    return {name: getattr(value, name) for name in names}


def _exotherm(leg: LegAnalysis, exotherm: Exotherm) -> dict[str, Any]:
    began_s, times_s = leg.curve.time_s[0], _fields(exotherm, "onset_s", "peak_s", "end_s")
    return _fields(exotherm, "onset_c", "peak_c", "end_c") | {
        **{key: at_s - began_s for key, at_s in times_s.items()},
        "limits_c": leg.curve.temperature_c[exotherm.rows][[0, -1]],
        "limits_s": leg.curve.time_s[exotherm.rows][[0, -1]] - began_s,
        "enthalpy_j_g": exotherm.heat if leg.curve.per_mass else None,
        "complete": exotherm.is_complete,
    }


def answers(analysis: DscAnalysis, degree: DegreeOfCure | None, with_name: bool) -> list[Answer]:
    """A run's Tg, exotherm and degree of cure, as far as they are beyond doubt."""
    found, name = _result(analysis, degree), Path(analysis.run.label).name if with_name else ""
    method = next(iter(analysis.glass_legs), "dsc_midpoint")
    shown = [
        (f"Tg by {method_title(method)}", "{:.1f} °C", found["tg_c"]),
        ("Exotherm's peak", "{:.1f} °C", found["peak_c"]),
        ("Heat of cure", "{:.1f} J/g", found["enthalpy_j_g"]),
        ("Degree of cure", "{:.1%}", found["degree_of_cure"]),
    ]
    if degree:
        shown[2] = ("Residual heat", "{:.1f} J/g", degree.residual_j_g)
    if analysis.cure_leg and not analysis.cure_leg.curve.is_ramp:
        del shown[1]  # a hold has one temperature
    return [
        Answer(title, form.format(value), name) for title, form, value in shown if value is not None
    ]


def as_document(analysed: Analysed) -> Document:
    """A section for each run, with its tables, notes and plots."""
    return Document("DSC", [_section(*each) for each in analysed])


def _section(analysis: DscAnalysis, degree: DegreeOfCure | None) -> Section:
    run, way = analysis.run, analysis.direction
    facts = [run.vendor, f"{run.mass_mg:g} mg" if run.mass_mg else "", way and f"exotherm {way}"]
    legs, events, steps, cures = [], [], [], []
    for leg in (*analysis.legs, *analysis.reversing):
        segment = leg.curve.segment
        name = f"{segment.number}, reversing" if leg in analysis.reversing else str(segment.number)
        programme = [
            number(segment.start_c, 1),
            number(segment.end_c, 1),
            number(segment.rate_k_min, 2),
        ]
        legs.append([name, segment.kind, *programme, number((segment.duration_s or 0) / 60, 1)])
        for event in leg.events:
            label = f"{event.name}?" if event.doubt else event.name
            events.append([name, label, number(event.at_c, 0), event.evidence])
        if leg.glass:
            points = (number(value, 1) for value in _fields(leg.glass, *GLASS_KEYS[:3]).values())
            steps.append([name, *points, number(leg.glass.delta_cp_j_gk, 3)])
        cures += [[name, *_cure_cells(leg, exotherm)] for exotherm in leg.exotherms]
    tables = [
        Grid(["Segment", "Kind", "From, °C", "To, °C", "K/min", "Minutes"], legs),
        Grid(["Segment", "Event", "At, °C", "Evidence"], events),
        Grid(["Tg in segment", *GLASS_HEADERS], steps),
        Grid(["Cure in segment", "Onset", "Peak", "End", "Limits", "Enthalpy, J/g"], cures),
    ]
    blocks: list[Block] = [", ".join(filter(None, facts)), *(t for t in tables if t.rows)]
    missing = (("glass transition", analysis.glass_leg), ("cure exotherm", analysis.cure_leg))
    blocks += [f"No {what} was found." for what, leg in missing if not leg]
    if degree:
        blocks.append(Note(degree.note))
    return Section(run.label, [*blocks, *analysis.notes, *plots_of(analysis)])


def _cure_cells(leg: LegAnalysis, exotherm: Exotherm) -> list[str]:
    found = _exotherm(leg, exotherm)
    key, per, unit = ("c", 1, "°C") if leg.curve.is_ramp else ("s", 60, "min")
    points = [f"{number(found[f'{p}_{key}'] / per, 1)} {unit}" for p in ("onset", "peak", "end")]
    limits = "..".join(number(limit / per, 0) for limit in found[f"limits_{key}"])
    mark = ""
    if not exotherm.is_complete:
        mark = " (part)"
    elif leg.heat_doubts(alone=True):
        mark = "?"
    return [*points, limits, number(found["enthalpy_j_g"], 1) + mark]
