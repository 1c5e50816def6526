"""The work of `sheet`: a waiting run's other size, its new lots, and its doses after a slip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from campaign.api.files import CampaignFiles, View
from campaign.api.recording import typed_doses
from campaign.composition import Recipe
from campaign.composition.allowed import Precision, keeps_rules
from campaign.composition.lines import all_lines, lines
from campaign.composition.slips import Rescue, is_slip_of_the_hand, rescue
from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.changes import weighed_event
from campaign.ledger.sheets import (
    fields_of,
    has_old_doses,
    readings_of,
    sheet_for_batch,
    sheet_of_run,
    with_todays_lots,
)
from campaign.remedies import Message, Remedy
from campaign.report.sheet_cautions import new_lot_notes

MOST_MOVED = 0.05  # of an input's range


@dataclass
class Sheets:
    """The `runs` to show in this `state`, `notes` on what changed, and the `rescue` of a slip."""

    state: State
    runs: list[Experiment]
    notes: list[str] = field(default_factory=list)
    rescue: Rescue | None = None


def is_unmixed(run: Experiment) -> bool:
    """Whether a run waits with nothing weighed yet."""
    return run.status == "waiting" and not run.weighed_g


def _within_limits(state: State, run: Experiment, sheet: Recipe) -> Recipe | None:
    """A suggested run's new sheet, moved a little if rounding or a lot takes it past a limit.

    The run keeps its inputs, so no dose may move by more than its tolerance. None if that is not
    enough.
    """
    bench = replace(state.settings.bench, batch_g=sheet.total_g, avoids_traces=False)
    limits = (*sheet.space.limits, *state.settings.exact_limits(run.goal))
    rules = replace(sheet.space, limits=limits)
    portions, precision = (
        sheet.space.portions(sheet.inputs(bench)),
        Precision(step_g=bench.balance_g),
    )
    if not run.is_suggested or keeps_rules(rules, portions, sheet, precision):
        return sheet
    from campaign.spaces.sampler import Sampler

    space = Sampler(replace(state.settings, space=rules, bench=bench))
    row = space.nearest(space.rows([state.inputs(run, planned=True)])[0], MOST_MOVED)
    exact = None if row is None else Recipe.of(sheet.space, space.inputs(row))
    if not (exact and (moved := exact.rounded(bench))):
        return None
    pairs = ((moved.grams.get(name, 0.0), grams) for name, grams in sheet.grams.items())
    return moved if all(bench.is_within_tolerance(*pair) for pair in pairs) else None


def resized(state: State, run: Experiment, batch_g: float) -> Recipe | None:
    """The sheet that a run would get for `batch_g` grams; None if it has nothing to weigh.

    Raises CampaignError if that size cannot be weighed, or would take the run past a limit.
    """
    sheet = sheet_of_run(state, run, batch_g)
    if not (sheet and batch_g != run.batch_g and is_unmixed(run)):
        return sheet
    if moved := _within_limits(state, run, sheet):
        return moved
    if new_lot_notes(state, run):  # its lots are the cause, which its sheet says at any size
        return sheet
    raise CampaignError(
        f"In {sheet.total_g:.10g} g, run {run.name} would not keep to the limits.",
        "Make more of it, or discard it and ask for another.",
    )


def _reissued(
    state: State, run: Experiment, batch_g: float | None, has_new_lots: bool
) -> list[Event]:
    """The event that gives a run another sheet, if it would differ from the one that it has."""
    if has_new_lots and not is_unmixed(run):
        hint = Message("To make it again, ", Remedy("repeat", state.reference(run), command="next"))
        raise CampaignError(f"Run {run.name} has been mixed, with the lots that it has.", hint)
    bench = state.settings.bench
    size_g = (run.batch_g or bench.batch_g) if batch_g is None else batch_g
    if has_new_lots and (has_old_doses(state, run) or size_g != run.batch_g):
        sheet = sheet_for_batch(with_todays_lots(state, run), bench, size_g, f"run {run.name}")
        sheet = sheet and (_within_limits(state, run, sheet) or sheet)
    elif is_unmixed(run) and run.batch_g not in (0, size_g):
        sheet = resized(state, run, size_g)
    else:
        return []
    fields = fields_of(sheet) if sheet else {}
    return [ev.Reissued(id=run.id, has_new_lots=has_new_lots, **fields)] if fields else []


def _rescued(
    state: State, run: Experiment, typed: Mapping[str, Any], batch_g: float | None
) -> Rescue:
    sheet = sheet_of_run(state, run, batch_g)
    plan = sheet and state.exact_plan(run, sheet.total_g)
    if run.status != "waiting" or not (sheet and plan):
        hint = Message(
            "For what was weighed, ", Remedy("weighed", command="record", example="NAME=GRAMS")
        )
        raise CampaignError(f"Run {run.name} has no doses left to weigh.", hint, field="poured")
    planned, poured = all_lines(sheet), readings_of(state, run) | typed_doses(sheet, typed)
    for key, grams in poured.items():
        if not is_slip_of_the_hand(grams, dose_g := planned[key].grams, sheet.total_g):
            hint = Message(
                "Check the number. For another size of batch, ",
                Remedy("batch-g", example="GRAMS"),
                ".",
            )
            raise CampaignError(
                f"{key} is {grams:g} g, against {dose_g:g} planned.", hint, field=key
            )
    return rescue(plan, poured, state.settings.bench)


def _listed(grams: Mapping[str, float], link: str = "") -> str:
    return ", ".join(f"{key} {link}{mass:g} g" for key, mass in grams.items())


def rescue_in_words(state: State, run: Experiment, found: Rescue) -> str:
    """Say what the doses after a slip keep of a run's plan, and how to top up instead."""
    recipe, plan = found.recipe, state.exact_plan(run)
    if found.keeps == "formulation":
        notes = ["That keeps the formulation."]
    elif found.keeps == "index":
        notes = ["That keeps the index. The formulation differs, and goes on record as it is."]
    elif recipe.index and plan and plan.index:
        notes = [
            f"Nothing that is left to weigh can restore the index: it is {recipe.index:.3f}, for a "
            f"planned {plan.index:.3f}. The run goes on record as it is."
        ]
    else:
        notes = ["Nothing that is left can restore the formulation. It goes on record as it is."]
    if found.is_off_ratio:
        notes.append("Its sides are off the mix ratio, so mix all of A with all of B.")
    if found.top_up_g:
        more = _listed(found.top_up_g, "to ")
        notes.append(f"For the planned formulation, top up {more}, and give the new weights.")
    return " ".join(notes)


def _slip_note(state: State, run: Experiment, found: Rescue) -> str:
    rest = _listed(found.remaining_g) or "nothing"
    notes = [f"The batch is now {found.recipe.total_g:.10g} g. Left to weigh: {rest}."]
    notes.append(rescue_in_words(state, run, found))
    keys = [line.key for line in lines(found.recipe)]
    last = max(position for position, key in enumerate(keys) if key not in found.remaining_g)
    if earlier := [key for key in keys[:last] if key in found.remaining_g]:
        notes.append(f"If {' or '.join(earlier)} is in the cup already, say that it is poured too.")
    return " ".join(notes)


def sheets(
    files: CampaignFiles,
    names: Sequence[int | str],
    batch_g: float | None,
    poured: Mapping[str, Any],
    reissue: bool,
) -> Sheets:
    """The work of `Campaign.sheets`, which describes the arguments."""

    def decide(view: View) -> tuple[list[Event], Sheets]:
        state = view.state
        named = list({run.id: run for run in map(state.find, names)}.values())
        found = Sheets(state, named or state.with_status("waiting"))
        if any(map(is_unmixed, found.runs)) and not view.is_fallback:
            files.check_materials(state)
        if not poured:
            runs = found.runs if named else list(filter(is_unmixed, found.runs))
            events = [event for run in runs for event in _reissued(state, run, batch_g, reissue)]
            for event in (each for each in events if isinstance(each, ev.Reissued)):
                lots = ", with today's lots" if reissue else ""
                size = f"{sum(event.weigh_g.values()):.10g} g"
                found.notes.append(f"Run {event.id} now has this sheet, for {size}{lots}.")
            return events, found
        if reissue or len(found.runs) != 1:
            raise CampaignError(
                "A slip belongs to one run's sheet.", "Give its ID alone.", field="poured"
            )
        (run,) = found.runs
        found.rescue = _rescued(state, run, poured, batch_g)
        found.notes, made = [_slip_note(state, run, found.rescue)], found.rescue.recipe
        weighed = weighed_event(state, run, made.grams, made.in_b, found.rescue.poured_g)
        return [ev.Reissued(id=run.id, **fields_of(made)), weighed], found

    events, found = decide(files.view(lenient=not reissue))
    if events:
        found = files.write(decide, lenient=not reissue)
        found.state = files.logged(files.events())
        found.runs = [found.state.experiments[run.id] for run in found.runs]
    return found
