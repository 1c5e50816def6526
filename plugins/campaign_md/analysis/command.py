"""`campaign analyze md-tg`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from campaign.plugin.output import HtmlOption, JsonOption, print_json, save_plots, show, write_page


def md_tg(
    files: Annotated[
        list[Path], Argument(metavar="FILES...", help="LAMMPS logs, or CSV or Excel tables.")
    ],
    replicas: Annotated[
        int | None,
        Option(min=2, metavar="N", help="Every N scans in a row are replicas of one system."),
    ] = None,
    by: Annotated[
        Literal["density", "volume"], Option(help="Fit density, or specific volume.")
    ] = "density",
    window: Annotated[
        tuple[float, float] | None, Option(metavar="LOW HIGH", help="Fit only this range, in K.")
    ] = None,
    plots: Annotated[
        Path | None, Option(metavar="FOLDER", help="Also save each plot there, as PNG.")
    ] = None,
    html: HtmlOption = None,
    json: JsonOption = False,
) -> None:
    """Tg and the expansion coefficients from density or volume against temperature.

    Cooling and heating legs are fitted apart. The interval covers the noise, the choice of
    window and the scatter of replicas. A scan with no break, or an unsteady one, gives no Tg.
    """
    from campaign_md.analysis.report import as_document, as_json
    from campaign_md.analysis.results import analyze, pool_replicas

    results = analyze(files, by, window)
    pooled = pool_replicas(results, replicas)
    document = as_document(results, pooled, by)
    if html:
        write_page(document, html)
    if plots:
        save_plots(document, plots, "png")
    if json:
        print_json(as_json(results, pooled))
    else:
        show(document)
