"""The one reader and writer of CSV, TSV and Excel."""

from campaign.tables.cells import GAPS, Carried, Cell, Sheet, cell_text
from campaign.tables.finding import read_table
from campaign.tables.headers import header_unit, name_key, split_header
from campaign.tables.numbers import decimal_mark, looks_numeric, parse_number, split_unit
from campaign.tables.sheets import WORKBOOKS, read_sheets
from campaign.tables.summaries import SPREAD_WORDS, SUMMARY_WORDS
from campaign.tables.table import Column, Table
from campaign.tables.write import csv_text, write_table

__all__ = [
    "GAPS",
    "SPREAD_WORDS",
    "SUMMARY_WORDS",
    "WORKBOOKS",
    "Carried",
    "Cell",
    "Column",
    "Sheet",
    "Table",
    "cell_text",
    "csv_text",
    "decimal_mark",
    "header_unit",
    "looks_numeric",
    "name_key",
    "parse_number",
    "read_sheets",
    "read_table",
    "split_header",
    "split_unit",
    "write_table",
]
