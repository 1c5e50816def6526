"""Text, CSV and Excel in and out. `read_sheets` gives raw cells, `read_table` named columns."""

from campaign.files import read_bytes, read_text, write_file, writing
from campaign.tables import (
    WORKBOOKS,
    Cell,
    Column,
    Sheet,
    Table,
    cell_text,
    decimal_mark,
    looks_numeric,
    name_key,
    parse_number,
    read_sheets,
    read_table,
    split_unit,
    write_table,
)
from campaign.units import convert

__all__ = [
    "WORKBOOKS",
    "Cell",
    "Column",
    "Sheet",
    "Table",
    "cell_text",
    "convert",
    "decimal_mark",
    "looks_numeric",
    "name_key",
    "parse_number",
    "read_bytes",
    "read_sheets",
    "read_table",
    "read_text",
    "split_unit",
    "write_file",
    "write_table",
    "writing",
]
