"""From instrument files to results, through measurement plugins."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from pkgutil import resolve_name

from campaign.domain import Experiment, Observation
from campaign.domain.titles import capitalised
from campaign.domain.units import convert
from campaign.errors import CampaignError
from campaign.extensions import registry
from campaign.extensions.declarations import Measurement
from campaign.extensions.protocols import Reading
from campaign.files import sha256_of
from campaign.ledger import State
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.spec import Settings
from campaign.tables import name_key
from campaign.terminal import to_plain


def methods_for(state: State, name: str) -> dict[str, str]:
    """Map each outcome that the measurement `name` can give to the method that gives it.

    An outcome's method is the declared one, or else that of its earlier results, or else the
    plugin's usual one for that name. Raises CampaignError if the measurement can give no outcome.
    """
    offered = registry.declaration(Measurement, name).methods
    wanted: dict[str, str] = {}
    clashes = []
    for outcome, declared in state.settings.outcomes.items():
        usual = [method for method, to in offered.items() if name_key(to) == name_key(outcome)]
        method = declared.method or _first_used_method(state, outcome) or next(iter(usual), None)
        if method in offered:
            wanted[outcome] = str(method)
        elif usual:
            clashes.append(
                Message(
                    f"{capitalised(declared.term)} is measured by {method}, and ",
                    Field(name),
                    f" gives {usual[0]}.",
                )
            )
    if clashes and not wanted:
        raise CampaignError(
            Message.joined(clashes),
            "Two methods give different values and are never pooled. "
            "Declare a second outcome with that method " + Message(IN_CAMPAIGN_FILE, "."),
            field=name,
        )
    if not wanted:
        raise CampaignError(
            Message("No outcome of this campaign comes from ", Field(name), "."),
            f"Give one a method: from {', '.join(offered)}.",
            field=name,
        )
    return wanted


def _first_used_method(state: State, outcome: str) -> str | None:
    methods = (run.results[outcome].method for run in state.own_measured(outcome))
    return next(filter(None, methods), None)


def _fingerprint(path: Path) -> dict[str, str]:
    return {"name": path.name, "sha256": sha256_of(path)}


def _observation(settings: Settings, name: str, readings: Sequence[Reading]) -> Observation:
    outcome = settings.outcomes[name]
    unit = outcome.unit or readings[0].unit
    values = [float(f"{convert(float(r.value), r.unit, unit):.6g}") for r in readings]
    return Observation(
        values,
        given_unit="" if outcome.unit else unit,
        method=readings[0].method,
        files=[_fingerprint(path) for each in readings for path in each.files],
        details=[to_plain({**each.details, "warnings": each.warnings}) for each in readings],
    )


def measured_results(
    state: State, files: Mapping[str, Sequence[Path | str]], options: Mapping[str, str]
) -> tuple[list[tuple[str, Observation]], list[str]]:
    """Read instrument files, and return (outcome, observation) pairs and the warnings.

    `files` has the specimens' files by measurement, such as 'dma'. Values are converted to each
    outcome's unit. An option that no given measurement takes raises CampaignError.
    """
    known = {option for name in files for option in registry.declaration(Measurement, name).options}
    if stray := [option for option in options if option not in known]:
        raise CampaignError(
            Message(Field(stray[0]), " goes with no instrument file given here."),
            Message(Remedy(stray[0], leave_out=True), "."),
            field=stray[0],
        )
    entries, warnings = [], []
    for name, paths in files.items():
        wanted, declared = methods_for(state, name), registry.declaration(Measurement, name)
        own_options = {key: value for key, value in options.items() if key in declared.options}
        with registry.naming_plugin_in_errors(Measurement, name):
            measure = registry.load(Measurement, name)
            readings = measure(list(map(Path, paths)), list(wanted.values()), own_options)
            for outcome, method in wanted.items():
                if found := [reading for reading in readings if reading.method == method]:
                    entries.append((outcome, _observation(state.settings, outcome, found)))
        warnings += [warning for reading in readings for warning in reading.warnings]
    return entries, list(dict.fromkeys(warnings))


def check_results(
    state: State, run: Experiment, results: Sequence[tuple[str, Observation]], adding: bool
) -> None:
    """Raise CampaignError if an outcome is given twice, or a file is already on record.

    A run may be given its own file again, unless it is `adding` specimens to that same outcome.
    """
    for outcome, entry in results:
        if sum(name == outcome for name, _ in results) > 1:
            raise CampaignError(
                f"{outcome} is given in two ways.",
                Message("Record one. Then record the other, and ", Remedy("add"), "."),
                field=outcome,
            )
        seen = {
            file["sha256"]: other.id
            for other in state.with_status("measured")
            for name, result in other.results.items()
            for file in result.files
            if other is not run or (adding and name == outcome)
        }
        for file in entry.files:
            if file["sha256"] in seen:
                raise CampaignError(
                    f"The same file is already given for run {seen[file['sha256']]}.",
                    "Check the file. If the earlier entry is the wrong one, correct it first.",
                    file["name"],
                )
            seen[file["sha256"]] = run.id
        if adding and run.status == "measured" and outcome in run.results:
            _check_added(
                run.results[outcome], entry, state.settings.unit(outcome) or entry.given_unit
            )


def _check_added(earlier: Observation, added: Observation, unit: str) -> None:
    """Let the measurement that read new specimens refuse to average them with the earlier ones."""
    if not (method := added.method) or not added.files:
        return
    conditions = earlier.details[-1] if earlier.details else {}
    readings = [Reading(method, value, unit, [], conditions) for value in earlier.specimens]
    for value, file, details in zip(added.specimens, added.files, added.details, strict=False):
        readings.append(Reading(method, value, unit, [Path(file["name"])], details))
    for name, declared in registry.loadable(Measurement).items():
        if method in declared.methods and declared.check_specimens:
            with registry.naming_plugin_in_errors(Measurement, name):
                resolve_name(declared.check_specimens)(readings)
