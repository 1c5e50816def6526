"""The campaign file as tables of text, and the way from edited tables back to the file."""

from campaign.web.services.editing.cells import Cells, Column
from campaign.web.services.editing.draft import Draft, sample_recipe
from campaign.web.services.editing.listings import Listing, Row, Rows

__all__ = ["Cells", "Column", "Draft", "Listing", "Row", "Rows", "sample_recipe"]
