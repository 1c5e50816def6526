"""A document as one self-contained, printable HTML page."""

from pathlib import Path

from campaign.document.blocks import Document, Plot
from campaign.document.figures import as_data_url, render
from campaign.errors import CampaignError
from campaign.files import write_file
from campaign.version import VERSION


def _embedded(plot: Plot) -> str:
    return as_data_url(render(plot, "svg"))


def write_page(document: Document, path: Path) -> None:
    """Save a `document` at `path` as one HTML file, with its plots inside.

    Raises:
        CampaignError: If the name does not end in .html, or `write_file` refuses.
    """
    from jinja2 import Environment, PackageLoader

    if path.suffix.lower() not in (".html", ".htm"):
        raise CampaignError("A page cannot be saved so.", "End the name in .html.", path)
    templates = Environment(loader=PackageLoader("campaign.document", "."), autoescape=True)
    page = templates.get_template("page.html").render(
        document=document, embedded=_embedded, kind=lambda b: type(b).__name__, version=VERSION
    )
    write_file(path, page)
