"""An instrument's export for a run: uploaded, looked at, and only then recorded."""

from dataclasses import dataclass
from pathlib import Path

from flask import Blueprint, abort, render_template, url_for

from campaign.api.recording import ALL_SPECIMENS
from campaign.domain import Observation
from campaign.domain.titles import method_title
from campaign.errors import CampaignError
from campaign.extensions.declarations import Measurement
from campaign.web.forms import (
    show_refusal,
    store_upload,
    typed,
    typed_under,
)
from campaign.web.pages import run as run_page
from campaign.web.pictures import Picture
from campaign.web.services.analyses import (
    inputs_of_measurement,
    plots_of_measurement,
    resolve_uploads,
)
from campaign.web.site import Done, computed_once, lab, run_or_404, site, state, value_or_refusal
from campaign.web.submissions import refuse_if_changed, submission

pages = Blueprint("instruments", __name__)


@dataclass(frozen=True)
class Preview:
    """What instrument files would record, with their plots. A refusal leaves no results."""

    results: list[tuple[str, Observation]]
    warnings: list[str]
    pictures: list[Picture]
    refusal: CampaignError | None


def _declared(measurement: str) -> Measurement:
    if not (declared := lab().measurements(state()).get(measurement)):
        abort(404, f"No outcome of this campaign comes from '{measurement}'.")
    return declared


def _preview(measurement: str, paths: list[Path], options: dict[str, str]) -> Preview:
    def read() -> tuple[list[tuple[str, Observation]], list[str]]:
        return lab().preview_reading(state(), measurement, *resolve_uploads(paths, options))

    found, refusal = value_or_refusal(read)
    results, warnings = found or ([], [])
    plots = plots_of_measurement(measurement, paths, options)
    return Preview(results, warnings, list(map(Picture.of, plots)), refusal)


@pages.post("/runs/<int:id>/instrument")
@submission(run_page.show, needs_name=False)
def upload(id: int) -> Done:
    """Store the chosen exports, and go on to their preview."""
    if (measurement := typed("measurement")) not in lab().measurements(state()):
        raise CampaignError("No outcome comes from that.", "Choose another.", field="measurement")
    return Done(url_for(".preview", id=id, measurement=measurement, key=store_upload("files")))


@pages.get("/runs/<int:id>/instrument/<measurement>/<key>")
def preview(id: int, measurement: str, key: str) -> str:
    """Show the values and the picked points that the upload `key` gives, with their options."""
    run, declared = run_or_404(id), _declared(measurement)
    paths, options = site().uploads.files(key), typed_under("option.")
    found = computed_once(
        "Reading the file",
        (measurement, key, *options.items()),
        lab().version(state()),
        lambda: _preview(measurement, paths, options),
    )
    show_refusal("options", found.refusal)
    return render_template(
        "instrument.html",
        run=run,
        measurement=measurement,
        declared=declared,
        inputs=inputs_of_measurement(measurement),
        paths=paths,
        options=options,
        found=found,
        method_title=method_title,
    )


@pages.post("/runs/<int:id>/instrument/<measurement>/<key>")
@submission(preview, slow="Recording the file")
def accept(id: int, measurement: str, key: str) -> Done:
    """Record the previewed values beside the run's own or in their place, and attach the files."""
    paths, options = site().uploads.files(key), typed_under("option.")
    specimens, options = resolve_uploads(paths, options)
    # `record` may read any file, so first check that these options lead to nothing but the upload.
    lab().preview_reading(state(), measurement, specimens, options)
    if replaces := bool(typed("replace")):
        refuse_if_changed(id)
    done = lab().record(
        id,
        files={measurement: specimens},
        options=options,
        attach=paths,
        add=not replaces,
        correct="replaced by an instrument's reading" if replaces else None,
        specimen=ALL_SPECIMENS if replaces else None,
        confirm=bool(typed("confirm")),
    )
    message = f"The reading is saved for run {done.experiment.name}."
    return Done(url_for("run.show", id=id), message, tuple(done.notes))
