"""Build a Document, then `show` it, `write_page` it or `save_plot` one of its Plots."""

from campaign.document import (
    COLOURS,
    GREY,
    MARKERS,
    Block,
    Document,
    Grid,
    Lines,
    Note,
    Plot,
    Section,
    number,
    same_digits,
    save_plot,
    save_plots,
    show,
    write_page,
)
from campaign.domain.titles import method_title
from campaign.options import HtmlOption, JsonOption, SchedulerOption, WorkersOption
from campaign.terminal import print_json, progress, say, to_plain, warn

__all__ = [
    "COLOURS",
    "GREY",
    "MARKERS",
    "Block",
    "Document",
    "Grid",
    "HtmlOption",
    "JsonOption",
    "Lines",
    "Note",
    "Plot",
    "SchedulerOption",
    "Section",
    "WorkersOption",
    "method_title",
    "number",
    "print_json",
    "progress",
    "same_digits",
    "save_plot",
    "save_plots",
    "say",
    "show",
    "to_plain",
    "warn",
    "write_page",
]
