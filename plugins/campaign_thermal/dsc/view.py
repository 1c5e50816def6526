"""A DSC analysis as JSON and as tables."""

from collections.abc import Sequence
from typing import Any

from campaign.plugin.output import Block, Document, Grid, Note, Section, number
from campaign_thermal.dsc.analysis import DscAnalysis, Leg
from campaign_thermal.dsc.degree import Degree
from campaign_thermal.dsc.exotherm import Exotherm

Analysed = Sequence[tuple[DscAnalysis, Degree | None]]


def as_json(analysed: Analysed) -> dict[str, Any]:
    return {
        "results": [_result(analysis, degree) for analysis, degree in analysed],
        "warnings": [
            f"{each.run.label}: {note}"
            for each, degree in analysed
            for note in each.notes + ([degree.note] if degree and degree.value is None else [])
        ],
    }


def _result(analysis: DscAnalysis, degree: Degree | None) -> dict[str, Any]:
    run = analysis.run
    glass = _glass(analysis.glass_leg) or {}
    cure = analysis.cure_leg
    exotherm = _exotherm(cure, cure.exotherms[0]) if cure else {}
    ramps = [leg for leg in analysis.legs if leg.curve.segment.kind == "heating"]
    longest = max(ramps or analysis.legs, key=lambda leg: leg.curve.segment.duration_s or 0)
    main = analysis.glass_leg or analysis.cure_leg or longest
    return {
        "file": run.source,
        "name": run.name,
        "vendor": run.vendor,
        "mass_mg": run.mass_mg,
        "exotherm_direction": analysis.direction,
        "heating_rate_k_min": main.curve.segment.rate_k_min,
        "tg_c": glass.get("midpoint_c"),
        "peak_c": exotherm.get("peak_c"),
        "enthalpy_j_g": exotherm.get("enthalpy_j_g") if exotherm.get("complete") else None,
        "degree_of_cure": degree and degree.value,
        "segments": [_segment(leg) for leg in analysis.legs],
    }


def _segment(leg: Leg) -> dict[str, Any]:
    segment = leg.curve.segment
    return {
        "number": segment.number,
        "kind": segment.kind,
        "start_c": segment.start_c,
        "end_c": segment.end_c,
        "rate_k_min": segment.rate_k_min,
        "duration_s": segment.duration_s,
        "glass_transition": _glass(leg),
        "exotherm": _exotherm(leg, leg.exotherm) if leg.exotherm else None,
        "other_exotherms": [_exotherm(leg, other) for other in leg.exotherms[1:]],
    }


def _glass(leg: Leg | None) -> dict[str, Any] | None:
    if leg is None or leg.glass is None:
        return None
    keys = ("onset_c", "midpoint_c", "inflection_c", "end_c", "delta_cp_j_gk")
    return {key: getattr(leg.glass, key) for key in keys}


def _exotherm(leg: Leg, exotherm: Exotherm) -> dict[str, Any]:
    began_s = leg.curve.time_s[0]
    return {
        "onset_c": exotherm.onset_c,
        "peak_c": exotherm.peak_c,
        "end_c": exotherm.end_c,
        "onset_s": exotherm.onset_s - began_s,
        "peak_s": exotherm.peak_s - began_s,
        "end_s": exotherm.end_s - began_s,
        "limits_c": leg.curve.temperature_c[exotherm.rows][[0, -1]],
        "limits_s": leg.curve.time_s[exotherm.rows][[0, -1]] - began_s,
        "enthalpy_j_g": exotherm.heat if leg.curve.per_mass else None,
        "complete": exotherm.is_complete,
    }


def as_document(analysed: Analysed) -> Document:
    return Document("DSC", [_section(analysis, degree) for analysis, degree in analysed])


def _section(analysis: DscAnalysis, degree: Degree | None) -> Section:
    run = analysis.run
    facts = [
        run.vendor,
        f"{run.mass_mg:g} mg" if run.mass_mg else "",
        f"exotherm {analysis.direction}" if analysis.direction else "",
    ]
    segments = [_segment(leg) for leg in analysis.legs]
    tables = [_segment_table(segments), _glass_table(segments), _exotherm_table(segments)]
    blocks: list[Block] = [", ".join(filter(None, facts))]
    blocks += [table for table in tables if table.rows]
    if not analysis.glass_leg:
        blocks.append("No glass transition was found.")
    if not analysis.cure_leg:
        blocks.append("No cure exotherm was found.")
    if degree:
        blocks.append(Note(degree.note))
    return Section(run.label, [*blocks, *analysis.notes])


def _segment_table(segments: Sequence[dict[str, Any]]) -> Grid:
    rows = [
        [
            str(s["number"]),
            s["kind"],
            number(s["start_c"], 1),
            number(s["end_c"], 1),
            number(s["rate_k_min"], 2),
            number(s["duration_s"] / 60, 1),
        ]
        for s in segments
    ]
    return Grid(["Segment", "Kind", "From, °C", "To, °C", "K/min", "Minutes"], rows)


def _glass_table(segments: Sequence[dict[str, Any]]) -> Grid:
    rows = [
        [
            str(s["number"]),
            *(number(glass[key], 1) for key in ("onset_c", "midpoint_c", "inflection_c")),
            number(glass["delta_cp_j_gk"], 3),
        ]
        for s in segments
        if (glass := s["glass_transition"])
    ]
    return Grid(
        ["Tg in segment", "Onset, °C", "Midpoint, °C", "Inflection, °C", "Δcp, J/(g K)"], rows
    )


def _exotherm_table(segments: Sequence[dict[str, Any]]) -> Grid:
    rows = []
    found = [(s, e) for s in segments for e in (s["exotherm"], *s["other_exotherms"]) if e]
    for segment, exotherm in found:
        key, per, unit = ("s", 60, "min") if segment["kind"] == "isothermal" else ("c", 1, "°C")
        low, high = (number(limit / per, 0) for limit in exotherm[f"limits_{key}"])
        points = (exotherm[f"{point}_{key}"] / per for point in ("onset", "peak", "end"))
        enthalpy = number(exotherm["enthalpy_j_g"], 1) + ("" if exotherm["complete"] else " (part)")
        cells = [f"{number(point, 1)} {unit}" for point in points]
        rows.append([str(segment["number"]), *cells, f"{low}..{high}", enthalpy])
    return Grid(["Cure in segment", "Onset", "Peak", "End", "Limits", "Enthalpy, J/g"], rows)
