"""Text, CSV and Excel in and out. `read_sheets` gives raw cells, `read_table` named columns.

`write_file` is for what the user asked for, and spares their other files. `replace_file` is for a
plugin's own state, such as a checkpoint.
"""

from campaign.domain.units import UNITS, ZERO_C_K, convert
from campaign.files import check_writable, read_bytes, read_text, replace_file, write_file, writing
from campaign.tables import (
    GAPS,
    SPREAD_WORDS,
    SUMMARY_WORDS,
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

__all__ = [
    "GAPS",
    "SPREAD_WORDS",
    "SUMMARY_WORDS",
    "UNITS",
    "WORKBOOKS",
    "ZERO_C_K",
    "Cell",
    "Column",
    "Sheet",
    "Table",
    "cell_text",
    "check_writable",
    "convert",
    "decimal_mark",
    "looks_numeric",
    "name_key",
    "parse_number",
    "read_bytes",
    "read_sheets",
    "read_table",
    "read_text",
    "replace_file",
    "split_unit",
    "write_file",
    "write_table",
    "writing",
]
