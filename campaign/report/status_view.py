"""A Status as tables and sentences."""

from collections.abc import Iterable, Iterator, Sequence

from campaign.document import Block, Document, Grid, Note, Section, same_digits
from campaign.domain.titles import capitalised, strategy_title
from campaign.remedies import Message, Remedy
from campaign.report.axis import Axis
from campaign.report.judgement import BestRun
from campaign.report.obstacle import Obstacle
from campaign.report.status import Extreme, Status
from campaign.report.words import first_few, is_level, with_unit

MOST_REPEATS, MOST_INCOMPLETE, MOST_COLUMNS = 12, 24, 4
MOST_WITH_FORMULATIONS = 2  # outcomes and quantities: with more, a table has no room for them


def outside_lines(now: Status, names: Iterable[str]) -> Iterator[str]:
    """For each of these outcomes, name a run that beat the best but is no longer allowed."""
    for name in names:
        if run := now.best_outside.get(name):
            result = f"{now.settings.term(name)} {with_unit(run.value, now.units[name])}"
            yield f"Run {run.name} gave {result}, but it lies outside today's bounds."


def has_many_outcomes(now: Status) -> bool:
    """Whether each outcome gets one row, and not the formulations of its highest and lowest."""
    return len(now.units) > MOST_WITH_FORMULATIONS or len(now.met) == len(now.units) > 1


def filled_grid(columns: dict[str, Sequence[str]]) -> Grid:
    """A table of these columns, by heading, without those that have only dashes."""
    filled = {heading: cells for heading, cells in columns.items() if set(cells) != {"-"}}
    return Grid(list(filled), list(zip(*filled.values(), strict=True)))


def goal_rows(now: Status) -> list[Axis]:
    """What the goal names, and then the other outcomes."""
    names = dict.fromkeys([*now.settings.main_goal, *now.settings.outcomes])
    return [Axis.declared(now.settings, name) for name in names]


def goal_columns(now: Status) -> dict[str, Sequence[str]]:
    """For each of the `goal_rows`: its aim, the runs that met it, and the best run's value."""
    best, aims = now.best_run, goal_rows(now)

    def met_by(name: str) -> str:
        tally = now.met.get(name)
        return f"{tally.met} of {tally.tested}" if tally and tally.tested else "-"

    def measured(name: str) -> str:
        value = best.values.get(name, best.quantities.get(name)) if best else None
        is_missed = best and any(miss.outcome == name for miss in best.misses)
        return same_digits([value])[0] + (" ✗" if is_missed else "")

    return {
        "Outcome": [aim.title for aim in aims],
        "Aim": [aim.wish or "-" for aim in aims],
        "Met by": [met_by(aim.name) for aim in aims],
        f"Run {best.id if best else ''}": [measured(aim.name) for aim in aims],
    }


def _goal_grid(now: Status) -> Grid:
    def span(name: str) -> str:
        if name not in now.highest or is_level(now.highest[name].value):
            return "-"
        ends = same_digits([now.lowest[name].value, now.highest[name].value])
        return " to ".join(dict.fromkeys(ends))

    return filled_grid(goal_columns(now) | {"All runs": [span(a.name) for a in goal_rows(now)]})


def _extremes_grids(now: Status) -> Iterator[Grid]:
    rows = []
    for name in (name for name, run in now.highest.items() if not is_level(run.value)):
        leaders: dict[str, Extreme] = {"Highest": now.highest[name], "Lowest": now.lowest[name]}
        best = now.best.get(name)
        if best and name in now.aimed and best not in leaders.values():
            leaders = {"Best": best, **leaders}
        for word, run in leaders.items():
            value = with_unit(run.value, now.units[name])
            rows.append([f"{word} {now.settings.term(name)}", value, run.name, run.formulation])
    if rows:
        yield Grid(["So far", "Value", "Run", "Formulation"], rows)


def _repeats_grid(now: Status) -> Grid:
    groups, settings = now.repeats[-MOST_REPEATS:], now.settings
    columns = {"Repeats": [", ".join(run.name for run in group) for group in groups]}
    for name in [name for name in now.highest if name in settings.outcomes][:MOST_COLUMNS]:
        each = (same_digits(run.reported(name) for run in group) for group in groups)
        columns[settings.title(name, unit=False)] = list(map(", ".join, each))
    if not has_many_outcomes(now):
        columns["Formulation"] = [group[0].formulation for group in groups]
    cut = Message(f"The last {MOST_REPEATS}. For all, ", Remedy("json"), ".")
    caption = cut if len(now.repeats) > MOST_REPEATS else ""
    return Grid(list(columns), list(zip(*columns.values(), strict=True)), caption)


def counts_line(now: Status) -> str:
    """Give the revision and the counts of runs in one line."""
    partly = f" ({len(now.incomplete)} in part)" if now.incomplete else ""
    counts = (
        f"{now.measured} measured{partly}, {len(now.waiting)} waiting, {len(now.failed)} failed"
    )
    others = f", {now.other_sources} from other sources" if now.other_sources else ""
    return f"Revision {now.rev}: {counts}{others}."


def phase_grids(now: Status) -> Iterator[Grid]:
    """Tabulate the file's phases, if it has any. A goal is shown if it is the phase's own."""
    if not (planned := now.settings.phases):
        return
    phases, own = now.phases, [p.goal if p.goal != now.settings.main_goal else {} for p in planned]
    yield filled_grid(
        {
            "Phase": [phase.name for phase in phases],
            "Strategy": [capitalised(strategy_title(phase.strategy)) for phase in phases],
            "Goal": [now.settings.describe_goal(goal) if goal else "-" for goal in own],
            "Measured": [f"{p.measured}/{p.runs}" if p.runs else str(p.measured) for p in phases],
            "Waiting": [str(phase.waiting or "-") for phase in phases],
            "Failed": [str(phase.failed or "-") for phase in phases],
            "State": [phase.state for phase in phases],
        }
    )


def extremes_blocks(now: Status) -> list[Block]:
    """Show each outcome's highest and lowest run, with its formulation."""
    return [*_extremes_grids(now), *outside_lines(now, now.aimed)]


def run_grids(now: Status) -> Iterator[Grid]:
    """Tabulate the repeats, and the runs that are measured in part, waiting or failed."""
    if now.repeats:
        yield _repeats_grid(now)
    if latest := now.incomplete[-MOST_INCOMPLETE:]:
        term = now.settings.term
        rows = [[run.name, ", ".join(map(term, run.awaited)), run.formulation] for run in latest]
        yield Grid(["In part", "Still to measure", "Formulation"], rows)
    for title, runs in (("Waiting", now.waiting), ("Failed", now.failed)):
        if runs:
            columns: dict[str, Sequence[str]] = {
                title: [run.name for run in runs],
                "Formulation": [run.formulation for run in runs],
                "Notes": ["; ".join(run.notes) or "-" for run in runs],
            }
            yield filled_grid(columns)


def standing_blocks(best: BestRun | None, blocked: Obstacle | None, lost: str = "") -> list[Block]:
    """Name the best run or the nearest miss, and say what stands in the way."""
    blocks: list[Block] = [*filter(None, [best.words if best else "", lost])]
    return [*blocks, Note(blocked.words)] if blocked else blocks


def status_document(now: Status) -> Document:
    """Lay out what `campaign status` prints. It states the goal once."""
    settings, subtitle = now.settings, counts_line(now)
    blocks: list[Block] = list(phase_grids(now))
    if has_many_outcomes(now):
        blocks += [_goal_grid(now), *outside_lines(now, now.aimed)]
    else:
        subtitle += f" Goal: {settings.describe_goal(settings.main_goal)}." if now.goal else ""
        blocks += extremes_blocks(now)
    for name, ids in now.doubted.items():
        blocks.append(
            f"Left out, as it looks mistyped: {settings.term(name)} of run {first_few(ids)}."
        )
    blocks += [*run_grids(now), *standing_blocks(now.best_run, now.obstacle, now.lost_run)]
    return Document(now.campaign, [Section("", blocks)], subtitle)
