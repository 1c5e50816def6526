"""From a file to its runs: find the results, and refuse a file that is unfit."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from campaign.plugin import CampaignError, Message, Remedy, choices_hint
from campaign.plugin.tables import Sheet, cell_text, name_key, read_sheets
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import vendors
from campaign_thermal.readers.assemble import Assembly
from campaign_thermal.readers.blocks import Block, find_blocks, is_number, text_of
from campaign_thermal.readers.columns import assignments, columns_of
from campaign_thermal.readers.results import StoredTest, group
from campaign_thermal.readers.side_by_side import frequency_pairs, netzsch_legs
from campaign_thermal.readers.signals import recognise, unit_at_end
from campaign_thermal.readers.ta_binary import read_ta_binary
from campaign_thermal.readers.techniques import Technique, lacking, looks_like
from campaign_thermal.run import Run

NO_OPTIONS = ReadOptions()
NEEDED_IN_WORDS = {
    "tan_delta": "tan δ (or storage and loss modulus)",
    "storage": "modulus or viscosity",
}
MOST_LISTED = 30  # columns
EXPORT_AGAIN = "Copy or export the whole file again."


def read_runs(path: Path, technique: Technique, options: ReadOptions = NO_OPTIONS) -> list[Run]:
    """Every result in an export that has the signals which the technique needs.

    Args:
        path: Text, Excel or a TA binary file.
        technique: 'dsc', 'dma' and so on, which says what signals are needed.
        options: What the user states about the file.

    Raises:
        CampaignError: Naming the file, if there is no such result or the file is damaged.
    """
    named, units = assignments("column", options.columns), assignments("unit", options.units)
    binary = read_ta_binary(path)
    sheets = [binary] if binary else read_sheets(path)
    found = [(sheet, *find_blocks(sheet)) for sheet in sheets]
    blocks = [block for _, own, _ in found for block in own]
    if sheets := _side_by_side_as_sheets(blocks, technique, named):
        found, named = [(sheet, *find_blocks(sheet)) for sheet in sheets], {}
    texts = {sheet.name: text_of(sheet, _not_data(blocks, text)) for sheet, blocks, text in found}
    vendor = vendors.vendor_of("\n".join(texts.values()))
    blocks = [
        block
        for sheet, own, text in found
        for block in _with_full_headers(sheet, own, text, vendor)
    ]
    try:
        results = group(blocks, texts, vendor, technique, named)
        if not results:
            raise _nothing_usable(blocks, technique, named)
        if options.sheet is not None:
            results = _results_named(results, options.sheet)
        for result in results:
            _check_whole(result, vendor)
            if vendor is vendors.PLAIN_TABLE and not named:
                _check_width(result.tables[0][0])
        if len(results) == 1 and technique != "rheometer":
            results[0].name = ""
        return [Assembly(result, technique, vendor, options, units).run() for result in results]
    except CampaignError as error:
        raise error.at(path) from error


def read_run(path: Path, technique: Technique, options: ReadOptions = NO_OPTIONS) -> Run:
    """As `read_runs`, for a file that must hold one result, or one that `--sheet` chooses.

    Raises CampaignError also if the file holds several.
    """
    runs = read_runs(path, technique, options)
    if len(runs) > 1:
        names = ", ".join(run.name[:60] for run in runs[:10])
        hint = Message("To choose one, ", Remedy("sheet", example="NAME"), ".")
        raise CampaignError(f"The file holds {len(runs)} results ({names}).", hint, path, "sheet")
    return runs[0]


def _side_by_side_as_sheets(
    blocks: Sequence[Block], technique: Technique, named: Mapping[str, str]
) -> list[Sheet]:
    """Ordinary tables for a file whose legs or frequencies stand side by side; else none."""
    if technique == "dma":
        parts = [frequency_pairs(block) for block in blocks if len(block.rows) > 2 and not named]
        return [sheet for part in parts for sheet in part] if all(parts) else []
    if technique == "rheometer" or len(blocks) != 1 or set(named) - {"heat_flow"}:
        return []
    return netzsch_legs(blocks[0], named.get("heat_flow", ""))


def _not_data(blocks: Sequence[Block], text: list[int]) -> list[int]:
    """Rows of text, with header lines that hold so many numbers that they passed for tables."""
    return sorted(text + [row for block in blocks if len(block.rows) < 3 for row in block.rows])


def _with_full_headers(
    sheet: Sheet, blocks: list[Block], text: list[int], vendor: vendors.Vendor
) -> list[Block]:
    """Blocks with their headers, where the vendor shortens these or lists them one a line."""
    if vendor.headers:
        return [replace(b, headers=vendor.full_headers(b.headers)) for b in blocks]
    if not vendor.column_line or not blocks:
        return blocks
    lines = [list(filter(None, map(cell_text, sheet.rows[row]))) for row in text]
    headers = [" ".join(cells[1:]) for cells in lines if re.fullmatch(vendor.column_line, cells[0])]
    return [replace(max(blocks, key=lambda block: len(block.rows)), headers=headers)]


def _results_named(results: list[StoredTest], name: str) -> list[StoredTest]:
    """The results that `--sheet` names, by their sheet or any part of their title."""

    def names(result: StoredTest) -> list[str]:
        return [result.name, *result.name.split(": "), result.tables[0][0].sheet.name]

    kept = [result for result in results if name_key(name) in map(name_key, names(result))]
    if not kept:
        raise CampaignError(
            f"No sheet or result with these signals is named '{name[:40]}'.",
            choices_hint(name, filter(None, (result.name for result in results))),
            field="sheet",
        )
    return kept


def _nothing_usable(
    blocks: Sequence[Block], technique: Technique, named: Mapping[str, str]
) -> CampaignError:
    """The error that says best why no table has the signals that the technique needs."""
    block = max(blocks, key=lambda block: len(block.rows), default=None)
    if block is None or len(block.rows) < 3:
        return CampaignError(
            "The file holds no table of numbers.",
            "Export the whole run from the instrument's software as text, CSV or Excel.",
        )
    headers = [header[:40] for header in block.headers if header]
    signals = {column.heading.signal for column in columns_of(block, named)}
    if unknown := [name for signal, name in named.items() if signal not in signals]:
        return CampaignError(
            f"There is no column '{unknown[0][:40]}'.",
            choices_hint(unknown[0], headers),
            field="column",
        )
    signal = lacking(technique, signals) or "temperature"
    wanted = ("tan_delta", "storage", "loss") if signal in ("tan_delta", "storage") else (signal,)
    for header in headers:
        if (heading := recognise(header)) and heading.signal in set(wanted) - signals:
            return CampaignError(f"The column '{header}' holds no numbers.", EXPORT_AGAIN)
    word = NEEDED_IN_WORDS.get(signal, signal.replace("_", " "))
    if signal not in ("time", "temperature") and (other := looks_like(technique, signals, headers)):
        return CampaignError(f"This looks like {other}: it has no {word} column.")
    missing = [name for name in ("storage", "loss") if name not in signals and name in wanted]
    seen = f" among {_listed(block, wanted[-1])}" if headers else ", as the table has no header"
    remedies = (
        Message(f"To name '{name}', ", Remedy("column", example=f"{name}=N"), ".")
        for name in missing or wanted
    )
    return CampaignError(
        f"No {word} column was recognised{seen}.",
        Message.joined([*remedies, "Give its header or its position."]),
        field="column",
    )


def _listed(block: Block, signal: str) -> str:
    """The columns of numbers with their positions, first those whose unit suits the signal."""
    sample = replace(block, rows=block.rows[:: len(block.rows) // 50 + 1])
    filled = [(i, h) for i, h in enumerate(block.headers) if any(map(is_number, sample.cells(i)))]
    filled.sort(key=lambda column: not unit_at_end(column[1], signal))
    listed = ", ".join(f"{index + 1} '{header[:70]}'" for index, header in filled[:MOST_LISTED])
    return listed + (f" and {len(filled) - MOST_LISTED} more" if filled[MOST_LISTED:] else "")


def _check_width(block: Block) -> None:
    """Refuse rows wider than the header: row numbers or decimal commas shift every column."""
    rows = (block.sheet.rows[row] for row in block.rows[:50])
    width = min(max(i for i, cell in enumerate(row, 1) if cell_text(cell)) for row in rows)
    if width > len(block.headers):
        raise CampaignError(
            f"The rows have {width} cells and the header has {len(block.headers)}.",
            "Give each column a header. With decimal commas, separate columns by semicolons.",
            block.place(0),
        )


def _check_whole(result: StoredTest, vendor: vendors.Vendor) -> None:
    """Refuse a file that stops in mid-row, or short of the rows that its header announces."""
    block = result.tables[-1][0]
    rows, last = block.sheet.rows, block.rows[-1]
    after = [cell for row in rows[last + 1 :] for cell in row if cell_text(cell)]
    announced = vendors.stated_number(vendor.row_count, result.text) or 0
    count = sum(len(block.rows) for block, _ in result.tables)
    if not after and count < 0.98 * announced:
        raise CampaignError(
            f"The file is cut short: it has {count:,} of its {announced:,.0f} rows.", EXPORT_AGAIN
        )
    if block.sheet.name or last < len(rows) - 1 or len(block.rows) < 4:
        return
    earlier = [rows[row] for row in block.rows[-30:-1]]
    if len(rows[last]) < min(map(len, earlier)):
        raise CampaignError("The file is cut short in mid-row.", EXPORT_AGAIN, block.place(-1))
    # With no line end after it, a last number shorter than those above may have lost digits.
    column = len(rows[last]) - 1
    lengths = [len(cell_text(row[column])) for row in earlier if column < len(row)]
    if len(cell_text(rows[last][column])) < min(lengths, default=0):
        block.rows.pop()
