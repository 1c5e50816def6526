"""The work of `sheet`: a waiting run's other size, its new lots, and its doses after a slip."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from campaign.api.files import CampaignFiles, View
from campaign.api.recording import typed_doses
from campaign.composition import Recipe
from campaign.composition.allowed import Precision, keeps_rules
from campaign.composition.lines import all_lines, lines
from campaign.composition.slips import Rescue, rescue
from campaign.domain import Experiment
from campaign.errors import CampaignError
from campaign.ledger import Event, State
from campaign.ledger import events as ev
from campaign.ledger.changes import weighed_event
from campaign.ledger.sheets import (
    fields_of,
    has_old_doses,
    sheet_for_batch,
    sheet_of_run,
    with_todays_lots,
)
from campaign.remedies import Message, Remedy

MOST_MOVED = 0.05  # of an input's range
MOST_MISSED = 3
"""A dose that is off by this factor is no slip of the hand, unless by under `SPLASH`."""
SPLASH = 0.02  # of the batch


@dataclass
class Sheets:
    """The `runs` to show in this `state`, `notes` on what changed, and the `rescue` of a slip."""

    state: State
    runs: list[Experiment]
    notes: list[str] = field(default_factory=list)
    rescue: Rescue | None = None


def _is_unmixed(run: Experiment) -> bool:
    return run.status == "waiting" and not run.weighed_g


def _within_limits(state: State, run: Experiment, sheet: Recipe) -> Recipe:
    """A suggested run's new sheet, moved a little if rounding or a lot takes it past a limit."""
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
    if row is None or not (exact := Recipe.of(sheet.space, space.inputs(row))):
        raise CampaignError(
            f"In {sheet.total_g:.10g} g, run {run.name} would not keep to the limits.",
            "Make more of it, or discard it and ask for another.",
        )
    return exact.rounded(bench)


def _reissued(
    state: State, run: Experiment, batch_g: float | None, has_new_lots: bool
) -> list[Event]:
    """The event that gives a run another sheet, if it would differ from the one that it has."""
    if has_new_lots and not _is_unmixed(run):
        hint = Message("To make it again, ", Remedy("repeat", state.reference(run), command="next"))
        raise CampaignError(f"Run {run.name} has been mixed, with the lots that it has.", hint)
    bench = state.settings.bench
    size_g = (run.batch_g or bench.batch_g) if batch_g is None else batch_g
    if has_new_lots and (has_old_doses(state, run) or size_g != run.batch_g):
        sheet = sheet_for_batch(with_todays_lots(state, run), bench, size_g, f"run {run.name}")
    elif _is_unmixed(run) and run.batch_g not in (0, size_g):
        sheet = sheet_of_run(state, run, size_g)
    else:
        return []
    fields = fields_of(_within_limits(state, run, sheet)) if sheet else {}
    return [ev.Reissued(id=run.id, has_new_lots=has_new_lots, **fields)] if fields else []


def _rescued(
    state: State, run: Experiment, typed: Mapping[str, Any], batch_g: float | None
) -> Rescue:
    sheet = sheet_of_run(state, run, batch_g)
    exact = Recipe.of(state.space_with_lots_of(run), state.inputs(run, planned=True))
    if run.status != "waiting" or not (sheet and exact):
        hint = Message(
            "For what was weighed, ", Remedy("weighed", command="record", example="NAME=GRAMS")
        )
        raise CampaignError(f"Run {run.name} has no doses left to weigh.", hint, field="poured")
    planned, on_record = all_lines(sheet), all_lines(state.as_made(run) or sheet)
    # A dose that is on record as other than its plan is in the cup too.
    poured = {
        k: ln.grams for k, ln in on_record.items() if run.weighed_g and ln.grams != planned[k].grams
    }
    earlier = {key: grams for key, grams in run.poured_g.items() if key in planned}
    poured = earlier | poured | typed_doses(sheet, typed)
    for key, grams in poured.items():
        dose_g = planned[key].grams
        is_splash = abs(grams - dose_g) < SPLASH * sheet.total_g
        is_near = dose_g / MOST_MISSED < grams < MOST_MISSED * (dose_g or sheet.total_g)
        if grams < 0 or not (is_near or is_splash):
            hint = Message(
                "Check the number. For another size of batch, ",
                Remedy("batch-g", example="GRAMS"),
                ".",
            )
            raise CampaignError(
                f"{key} is {grams:g} g, against {dose_g:g} planned.", hint, field=key
            )
    scale = sheet.total_g / exact.total_g
    plan = Recipe(exact.space, {name: scale * g for name, g in exact.grams.items()}, exact.given)
    return rescue(plan, poured, state.settings.bench)


def _in_words(found: Rescue, planned_index: float | None) -> list[str]:
    def listed(grams: Mapping[str, float], link: str) -> str:
        return ", ".join(f"{key} {link}{mass:g} g" for key, mass in grams.items())

    recipe, rest = found.recipe, listed(found.remaining_g, "")
    notes = [f"The batch is now {recipe.total_g:.10g} g. Left to weigh: {rest or 'nothing'}."]
    if found.keeps == "formulation":
        notes.append("That keeps the formulation.")
    elif found.keeps == "index":
        notes.append("That keeps the index. The formulation differs, and goes on record as it is.")
    elif recipe.index and planned_index:
        notes.append(
            f"Nothing that is left to weigh can restore the index: it is {recipe.index:.3f}, for a "
            f"planned {planned_index:.3f}. The run goes on record as it is."
        )
    else:
        notes.append(
            "Nothing that is left can restore the formulation. It goes on record as it is."
        )
    if found.is_off_ratio:
        notes.append("Its sides are off the mix ratio, so mix all of A with all of B.")
    if found.top_up_g:
        more = listed(found.top_up_g, "to ")
        notes.append(f"For the planned formulation, top up {more}, and say again what is poured.")
    keys = [line.key for line in lines(recipe)]
    last = max(position for position, key in enumerate(keys) if key not in found.remaining_g)
    if earlier := [key for key in keys[:last] if key in found.remaining_g]:
        notes.append(f"If {' or '.join(earlier)} is in the cup already, say that it is poured too.")
    return [" ".join(notes)]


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
        if any(map(_is_unmixed, found.runs)) and not view.is_fallback:
            files.check_materials(state)
        if not poured:
            runs = found.runs if named else list(filter(_is_unmixed, found.runs))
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
        plan = Recipe.of(state.space_with_lots_of(run), state.inputs(run, planned=True))
        found.notes, made = (
            _in_words(found.rescue, plan.index if plan else None),
            found.rescue.recipe,
        )
        weighed = weighed_event(state, run, made.grams, made.in_b)
        reissued = ev.Reissued(id=run.id, poured_g=found.rescue.poured_g, **fields_of(made))
        return [reissued, weighed], found

    events, found = decide(files.view(lenient=not reissue))
    if events:
        found = files.write(decide, lenient=not reissue)
        found.state = files.logged(files.events())
        found.runs = [found.state.experiments[run.id] for run in found.runs]
    return found
