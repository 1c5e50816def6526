"""`campaign md run`."""

import os
import shlex
import shutil
from importlib.resources import files
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from campaign.plugin import CampaignError, Field, Message, missing_extra
from campaign.plugin.output import (
    JsonOption,
    SchedulerOption,
    WorkersOption,
    print_json,
    save_plots,
    say,
    show,
    warn,
    write_page,
)
from campaign.plugin.tables import convert, write_file, writing
from campaign_md.simulation.protocol import PresetName

EXAMPLES = ("polyurethane", "epoxy")
_INTERRUPTED = 130  # the exit code that shells use for Ctrl-C
_USUAL_KINETICS_K = 373.15  # the default cure is far hotter than any DSC model holds


def run(
    system: Annotated[
        Path, Argument(metavar="SYSTEM.yaml", help="The monomers; or polyurethane, or epoxy.")
    ],
    preset: Annotated[
        PresetName | None, Option(help="How large and slow (default: the file's, or screen).")
    ] = None,
    estimate: Annotated[bool, Option("--estimate", help="Only show the plan and cost.")] = False,
    out: Annotated[
        Path | None, Option(metavar="FOLDER", help="Where to work (default: SYSTEM-PRESET).")
    ] = None,
    kinetics: Annotated[
        Path | None, Option(metavar="FILE", help="A model saved by `analyze kinetics`, to plot.")
    ] = None,
    kinetics_c: Annotated[
        float | None,
        Option(
            min=-100,
            max=400,
            metavar="CELSIUS",
            help="That model's temperature (default: the file's cure_k, or 100 °C).",
        ),
    ] = None,
    lammps: Annotated[
        str, Option(metavar="COMMAND", help='Your own LAMMPS, such as "mpirun -np 4 lmp".')
    ] = "",
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    json: JsonOption = False,
) -> None:
    """Simulate Tg against cure with LAMMPS, for isocyanate + polyol or epoxy + amine.

    It packs the monomers, crosslinks them to each degree of cure, cools and heats each network,
    and writes the table that `analyze tg-cure` takes. Ctrl-C stops it; the same command resumes.
    """
    if not estimate:
        _require_extra(own_lammps=bool(lammps.strip()))
    from campaign_md.simulation import report
    from campaign_md.simulation.folder import open_run
    from campaign_md.simulation.kinetics import read_model
    from campaign_md.simulation.pipeline import simulate
    from campaign_md.simulation.plots import cure_plot
    from campaign_md.simulation.summary import summarize, write_tables
    from campaign_md.simulation.system import read_plan

    path = _system_file(system)
    plan = read_plan(path, preset)
    model = read_model(kinetics) if kinetics else None
    if kinetics_c is None:
        kinetics_c = round(convert(plan.stated_cure_k or _USUAL_KINETICS_K, "K", "°C"))
    command = _split_command(lammps)
    if estimate:
        if json:
            print_json(report.plan_json(plan))
        else:
            say("\n".join(report.describe(plan)))
        return
    warn("\n".join(report.describe(plan)))
    root = out or path.with_name(f"{path.stem}-{plan.preset}")
    try:
        with open_run(root, plan.identity) as folder:
            if folder.replica(1).exists():
                warn(f"Resuming the run in {root}.")
            for simulated in simulate(plan, folder, command, workers, scheduler):
                levels = summarize(plan, simulated)
                write_tables(root, plan, simulated, levels)
                cure = cure_plot(simulated.cures, model, kinetics_c)
                document = report.as_document(path.stem, plan, simulated, levels, cure, root)
                write_page(document, root / report.PAGE)
            # Plots are numbered, so those of an earlier sitting would not all be replaced.
            for stale in (root / "plots").glob("[0-9][0-9]-*.png"):
                with writing(stale):
                    stale.unlink()
            save_plots(document, root / "plots", "png")
    except KeyboardInterrupt:
        warn(f"Stopped. The work so far is in {root}; the same command resumes it.")
        raise Exit(_INTERRUPTED) from None
    if json:
        print_json(report.as_json(plan, simulated, levels, root))
    else:
        show(document)


def _require_extra(own_lammps: bool) -> None:
    if os.name == "nt" and not own_lammps and not find_spec("lammps"):
        raise CampaignError(
            "On Windows, the 'md' extra has no LAMMPS.",
            Message(
                'Besides pip install ".[md]", install LAMMPS and name its program with ',
                Field("lammps"),
                ".",
            ),
        )
    needed = ["radonpy", "psutil"] if own_lammps else ["radonpy", "psutil", "lammps"]
    if not all(map(find_spec, needed)):
        raise missing_extra("Molecular dynamics", "md")


def _system_file(given: Path) -> Path:
    """The file meant, with or without its ending. An example is first copied here."""
    path = given if given.is_file() or given.suffix else Path(f"{given}.yaml")
    if not path.exists() and str(path) in (f"{name}.yaml" for name in EXAMPLES):
        write_file(path, (files("campaign_md") / "examples" / path.name).read_bytes())
        warn(f"Copied the example to {path}.")
    return path


def _split_command(text: str) -> tuple[str, ...]:
    """The words of a command, which no shell ever sees."""
    if shutil.which(text):  # a path with spaces in it
        words = [text]
    else:
        # A backslash is part of a Windows path, not an escape.
        try:
            words = shlex.split(text.replace("\\", "\\\\") if os.name == "nt" else text)
        except ValueError:
            cause = Message(Field("lammps"), " cannot be read.")
            raise CampaignError(cause, "Mend its quotes.", field="lammps") from None
    # LAMMPS runs in the job's folder, so a relative path must be fixed now.
    return tuple(
        str(Path(word).absolute()) if Path(word).name != word and Path(word).is_file() else word
        for word in words
    )
