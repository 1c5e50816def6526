"""From an old spreadsheet to a first draft of its campaign, for the chemist to check.

`columns` finds the table, `roles` suggests what each column is, and `layout` turns the chosen roles
into parts. `draft` reads the rows as the import does, and takes its ranges from them.
"""

from campaign.web.services.proposing.importing import import_rows, preview_rows

__all__ = ["import_rows", "preview_rows"]
