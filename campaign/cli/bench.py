"""add, sheet and recommend, and how weigh sheets are shown."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Annotated

from typer import Argument, Context, Option

from campaign.api import Campaign, locate
from campaign.cli import common
from campaign.cli.common import BatchOption, CampaignOption, LabelOption, NameArgument, NoteOption
from campaign.cli.record import ConfirmOption, OutcomeOptions, is_own_option, with_unmeasurable
from campaign.composition.slips import Rescue
from campaign.document import Document, Lines, Note, Section, show, write_page
from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import State
from campaign.options import HtmlOption, JsonOption
from campaign.report import sheet as sheets
from campaign.report.bench_page import bench_page
from campaign.report.recommendation import advice_sections
from campaign.report.sheet_cautions import is_outdated, outside_space_notes
from campaign.terminal import print_json, say, warn


def _record_command(lab: Campaign, state: State, run: Experiment) -> str:
    words = ["record", state.reference(run), "-c", locate.short_name(lab.path)]
    for name, outcome in state.settings.outcomes.items():
        is_option = re.fullmatch(r"\w[\w-]*", name) and not is_own_option(name)
        value = "LEVEL" if outcome.levels else "VALUE"
        words += [f"--{name}", value] if is_option else [f"{name}={value}"]
    for name in state.settings.space.observed:
        words += ["--actual", f"{name}=VALUE"]
    return common.command_line(words)


def show_sheets(
    lab: Campaign,
    state: State,
    runs: Sequence[Experiment],
    as_json: bool,
    *,
    new: Sequence[int] = (),
    notes: Sequence[str] = (),
    batch_g: float | None = None,
    rescue: Rescue | None = None,
) -> None:
    """Print the runs' weigh sheets, and the `record` command for each that waits.

    `new` has the IDs of those just issued. `batch_g` scales the sheets. `rescue` is what
    became of a slip at the balance.
    """
    commands = {run.id: _record_command(lab, state, run) for run in runs}
    if as_json:
        found = [
            sheets.sheet_json(state, run, batch_g)
            | {"new": run.id in new, "record": commands[run.id]}
            | (
                {"after_slip": {n: v for n, v in vars(rescue).items() if n != "recipe"}}
                if rescue
                else {}
            )
            for run in runs
        ]
        return print_json({"campaign": lab.name, "experiments": found, "notes": notes})
    sections = [
        Section("", list(map(Note, notes))),
        *(sheets.sheet(state, run, batch_g) for run in runs),
        sheets.masterbatches(state, [run for run in runs if not is_outdated(state, run)]),
        Section(
            "When it is measured", [Lines(commands[r.id]) for r in runs if r.status == "waiting"]
        ),
    ]
    show(Document(lab.name, sections))


class AddCommand(OutcomeOptions):
    """The parser of `add`, which takes each outcome as an option."""

    valued = ("label", "note", "failed", "unmeasurable", "batch-g", "campaign")
    flags = ("by-mass", "confirm", "json", "help")


def add(
    context: Context,
    inputs: Annotated[
        list[str],
        Argument(metavar="NAME=VALUE...", help="A formulation; components left out are 0."),
    ],
    by_mass: Annotated[
        bool, Option("--by-mass", help="Each material is given in phr, or each in grams.")
    ] = False,
    batch_g: BatchOption = None,
    label: LabelOption = None,
    note: NoteOption = None,
    failed: Annotated[str | None, Option(metavar="REASON", help="It was made, and failed.")] = None,
    unmeasurable: Annotated[
        list[str] | None, Option(metavar="OUTCOME", help="This test could not be run on it.")
    ] = None,
    confirm: ConfirmOption = False,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Queue a run of your own, such as a control, and show its weigh sheet.

    \b
    campaign add arginine=0.5 gaba=0.5 --label control
    campaign add DGEBA=100 IPDA=23 --by-mass
    campaign add arginine=1 --tg 112.4     one that is already measured
    """
    words, values = list(inputs), defaultdict(list)
    starts_with_name = len(words) > 1 and "=" not in words[0]
    lab = common.for_writing(context, words.pop(0) if starts_with_name else None, campaign)
    given, outcomes = common.mapping(words, "arginine=0.5"), lab.state().settings.outcomes
    for name, value in [
        *context.meta["outcomes"],
        *((n, given.pop(n)) for n in outcomes if n in given),
    ]:
        values[name].append(value)
    with common.announcing_new_ledger(lab, as_json):
        run = lab.add(
            given,
            with_unmeasurable(values, unmeasurable),
            by_mass=by_mass,
            batch_g=batch_g,
            failed=failed,
            note="; ".join(note or ()),
            label=label,
            confirm=confirm,
        )
    state = lab.logged()
    outside = outside_space_notes(state, run)
    if as_json or run.status == "waiting":
        return show_sheets(
            lab, state, [run], as_json, new=[run.id], notes=outside if as_json else []
        )
    say(" ".join([f"{lab.name}: run {run.name} is added, as {run.status}.", *outside]))


add.command_class = AddCommand  # type: ignore[attr-defined]


def sheet(
    context: Context,
    ids: Annotated[
        list[str] | None,
        Argument(metavar="[ID]...", help="Numbers or labels; by default, the waiting runs."),
    ] = None,
    batch_g: BatchOption = None,
    poured: Annotated[
        list[str] | None,
        Option(metavar="NAME=GRAMS", help="After a slip: each dose that is in the cup."),
    ] = None,
    reissue: Annotated[
        bool, Option("--reissue", help="Work a waiting run out again, with today's lots.")
    ] = False,
    html: HtmlOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show weigh sheets. With --html, write a page to print for each run.

    A waiting run keeps the size, the lots or the doses that it gets here.
    """
    writes = poured or reissue
    only = ids[0] if ids and len(ids) == 1 else None
    lab = (
        common.for_writing(context, campaign, experiment=only)
        if writes
        else common.for_reading(context, campaign)
    )
    doses = common.mapping(poured, "--poured DGEBA=18.06", last=True)
    found = lab.sheets(ids or (), batch_g=batch_g, poured=doses, reissue=reissue)
    state, runs, notes = found.state, found.runs, found.notes
    if html and not runs:
        raise CampaignError("No run is waiting.", "Give the IDs, or run 'campaign next' first.")
    if html:
        pages = [
            bench_page(lab.name, state, run, batch_g, _record_command(lab, state, run))
            for run in runs
        ]
        write_page(
            Document(lab.name, [*pages, sheets.masterbatches(state, runs)], is_form=True), html
        )
    notes = notes if runs else ["No run is waiting. Give the IDs, or run 'campaign next' first."]
    show_sheets(lab, state, runs, as_json, notes=notes, batch_g=batch_g, rescue=found.rescue)
    if html:
        warn(f"Wrote {html}")


def recommend(
    context: Context,
    name: NameArgument = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Say what to make if the campaign ended today, and how sure that is. Nothing is written."""
    lab = common.for_reading(context, name, campaign)
    advice = lab.advice()
    found = advice.recommendations
    if as_json:
        return print_json({"campaign": lab.name, **vars(advice)})
    words = [
        f"{name}={value if isinstance(value, str) else f'{value:.4g}'}"
        for name, value in found[0].inputs.items()
        if value != 0 or name not in found[0].weigh_g
    ]
    queue = common.command_line(["add", *words, "-c", locate.short_name(lab.path)])
    sections = advice_sections(lab.state().settings, advice)
    show(Document(lab.name, [*sections, Section("To queue the first", [Lines(queue)])]))
