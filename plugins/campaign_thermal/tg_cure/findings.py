"""The analysis `tg-cure`: from measured and simulated points to Tg against the degree of cure."""

from campaign.plugin.analyses import Answer, Findings, Step
from campaign_thermal.dsc.degree import total_heat_j_g
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.tg_cure.checks import check_points, curve_cautions
from campaign_thermal.tg_cure.from_table import TableOptions
from campaign_thermal.tg_cure.fusion import CURVE_ALPHA, fuse
from campaign_thermal.tg_cure.inputs import TgCureInputs
from campaign_thermal.tg_cure.loading import TgSources, load_points
from campaign_thermal.tg_cure.model_file import TgCurve
from campaign_thermal.tg_cure.points import End
from campaign_thermal.tg_cure.view import as_json, document


def analyze_tg_cure(inputs: TgCureInputs) -> Findings:
    """The curve of Tg in °C. Raises CampaignError if the points are too few or implausible."""
    reading = ReadOptions(mass_mg=inputs.mass, exotherm=inputs.exotherm, sheet=inputs.sheet)
    table = TableOptions(inputs.alpha_column, inputs.tg_column, inputs.sheet, inputs.allow_smoke)
    sources = TgSources(
        paths=inputs.tables,
        table_options=table,
        dsc_options=reading,
        uncured=inputs.uncured,
        total_j_g=None if inputs.total_heat is None else total_heat_j_g(inputs.total_heat, reading),
        tg_inf_c=inputs.tg_inf,
        md_leg=inputs.md_leg,
    )
    points, notes = load_points(sources)
    ends = (End.of(points, 0.0, inputs.tg0), End.of(points, 1.0, inputs.tg_inf))
    check_points(points, ends, inputs.tables[0], notes)
    curve = fuse(points, ends)
    warnings = [*notes, *curve_cautions(points, ends, curve)]
    trend, (low, high) = curve.trend, curve.lambda_interval
    answers = [
        Answer("Tg uncured", f"{trend.tg0_c:.1f} °C"),
        Answer("Tg at full cure", f"{trend.tg_inf_c:.1f} °C"),
        Answer("DiBenedetto's λ", f"{trend.lambda_:.2f}", f"95 %: {low:.2f} to {high:.2f}"),
    ]
    return Findings(
        document(points, curve),
        as_json(points, curve, warnings),
        answers,
        warnings,
        TgCurve(alpha=tuple(CURVE_ALPHA), tg_c=tuple(curve.tg_c)).text,
        [Step("cure-cycle", "With this curve, it allows for the resin turning to glass.")],
    )
