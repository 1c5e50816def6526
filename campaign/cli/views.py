"""status, log and report: where a campaign stands."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Context, Option

from campaign.cli import common
from campaign.cli.common import CampaignOption, NameArgument
from campaign.document import save_plots, show, write_page
from campaign.errors import CampaignError
from campaign.files import check_writable
from campaign.options import HtmlOption, JsonOption, WorkersOption
from campaign.report.status_view import status_document
from campaign.terminal import print_json, say, warn


def status(
    context: Context,
    name: NameArgument = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the results against the goal, the best run, and the runs that are waiting."""
    now = common.for_reading(context, name, campaign).status()
    if as_json:
        return print_json(now)
    show(status_document(now))


def log(
    context: Context,
    name: NameArgument = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """List every revision of the ledger: who changed what, and when."""
    lab = common.for_reading(context, name, campaign)
    revisions = lab.log()
    if as_json:
        return print_json({"campaign": lab.name, "revisions": revisions})
    lines = [f"{lab.name}: {len(revisions)} revisions"]
    for each in revisions:
        when = each.at[:16].replace("T", " ")
        lines.append(f"{each.rev:>4}  {when}  {each.by}{'  (undone)' if each.undone else ''}")
        lines += [f"      {change}" for change in common.abridged(each.changes)]
    say("\n".join(lines))


def _folds(text: str) -> range:
    first, _, last = text.partition("..")
    if not (first.isdecimal() and (last or first).isdecimal()) or int(last or first) > 100:
        raise CampaignError(f"'{text}' is not a number of folds.", "Write 5, or 2..10 for a sweep.")
    return range(int(first), int(last or first) + 1)


def report(
    context: Context,
    name: NameArgument = None,
    first_page: Annotated[
        bool, Option("--first-page", help="Only the answer, which prints on one page.")
    ] = False,
    full: Annotated[
        bool, Option("--full", help="Every outcome in detail, and all eight models tested.")
    ] = False,
    as_published: Annotated[
        bool, Option("--as-published", help="As --full, with the amino-acid paper's settings too.")
    ] = False,
    html: HtmlOption = None,
    figures: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save each plot as a file.")
    ] = None,
    figure_format: Annotated[Literal["svg", "png", "pdf"], Option(case_sensitive=False)] = "svg",
    at: Annotated[int | None, Option(metavar="REV", help="As it stood at this revision.")] = None,
    repeats: Annotated[
        int | None, Option(min=1, max=1000, help="Of cross-validation (10; the paper has 200).")
    ] = None,
    folds: Annotated[
        str | None, Option(metavar="K", help="Of cross-validation (5), or a sweep such as 2..10.")
    ] = None,
    workers: WorkersOption = None,
    campaign: CampaignOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show the runs against the goal, what to do next, and what moves each outcome."""
    from campaign.report.sections import report_document
    from campaign.report.summary import as_json as json_view
    from campaign.report.verdict import verdict

    lab = common.for_reading(context, name, campaign)
    if html:
        check_writable(html)
    summary = lab.report(
        full=bool(full or repeats or folds),
        as_published=as_published,
        first_page=first_page,
        at=at,
        repeats=repeats or 10,
        folds=_folds(folds or "5"),
        workers=workers,
    )
    document, written = report_document(summary), []
    if html:
        write_page(document, html)
        written.append(f"Wrote {html}")
    if figures:
        written.append(
            f"Wrote {len(save_plots(document, figures, figure_format))} figures in {figures}"
        )
    if as_json:
        print_json(json_view(summary, verdict(summary)))
    else:
        show(document)
    for line in written:
        warn(line)
