"""What a command shows, described once and rendered to the terminal or to a page."""

from campaign.document.blocks import (
    Block,
    Document,
    Grid,
    Headline,
    Label,
    Labels,
    Lines,
    Note,
    Plot,
    Section,
)
from campaign.document.figures import COLOURS, GREY, MARKERS, save_plot, save_plots
from campaign.document.numbers import number, odds, same_digits
from campaign.document.page import write_page
from campaign.document.screen import show

__all__ = [
    "COLOURS",
    "GREY",
    "MARKERS",
    "Block",
    "Document",
    "Grid",
    "Headline",
    "Label",
    "Labels",
    "Lines",
    "Note",
    "Plot",
    "Section",
    "number",
    "odds",
    "same_digits",
    "save_plot",
    "save_plots",
    "show",
    "write_page",
]
