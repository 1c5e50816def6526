"""Plots and QR codes as images, in which nothing can run."""

from dataclasses import dataclass, replace

import segno

from campaign.document import Document, Plot
from campaign.document.figures import as_data_url, render
from campaign.terminal import progress


@dataclass(frozen=True)
class Picture:
    """A plot that has been drawn, as a `data:` URL with its caption."""

    url: str
    caption: str
    size_in: tuple[float, float] | None = None

    @classmethod
    def of(cls, plot: Plot) -> "Picture":
        """Draw a plot."""
        return cls(as_data_url(render(plot, "svg")), plot.caption, plot.size_in)


def with_pictures(document: Document) -> Document:
    """Copy a document with each Plot drawn as a Picture, so that showing it again is free."""
    pictures: dict[int, Picture] = {}
    with progress("Drawing the plots", len(document.plots)) as advance:
        for plot in document.plots:
            pictures[id(plot)] = Picture.of(plot)
            advance(1)
    sections = [
        replace(each, blocks=[pictures[id(b)] if isinstance(b, Plot) else b for b in each.blocks])  # type: ignore[misc]
        for each in document.sections
    ]
    return replace(document, sections=sections)


def qr_code(url: str) -> str:
    """Return a QR code of an address, as a `data:` URL of an SVG."""
    return segno.make(url, error="m", micro=False).svg_data_uri(border=2, omitsize=True)
