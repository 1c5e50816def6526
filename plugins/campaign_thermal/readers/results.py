"""Which of a file's tables belong to one measurement."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from campaign.plugin import CampaignError
from campaign.plugin.tables import cell_text, name_key
from campaign_thermal.readers import vendors
from campaign_thermal.readers.blocks import MOST_TABLES, Block
from campaign_thermal.readers.columns import Column, columns_of, numbers_of
from campaign_thermal.readers.techniques import Technique, lacking

LABEL = re.compile(r"(sample|specimen|run|replicate)(name|id|no|number)?|name|id|file")
LEAST_ROWS = 5
LARGEST_GAP_K = 15.0

Table = tuple[Block, list[Column]]


@dataclass
class StoredTest:
    """One measurement in a file: its tables, and the text that describes it."""

    name: str
    text: str
    mass_text: str  # the part of it that cannot be about another sample
    tables: list[Table] = field(default_factory=list)


def group(
    blocks: Sequence[Block],
    texts: Mapping[str, str],
    vendor: vendors.Vendor,
    technique: Technique,
    named: Mapping[str, str],
) -> list[StoredTest]:
    """Gather the tables that have the technique's signals into results, one for each measurement.

    `texts` holds each sheet's lines of text by its name, and `named` the columns that the user
    chose, by signal. A new sheet, title or sample name starts a new result. Raises
    CampaignError if there are too many.
    """
    results: list[StoredTest] = []
    titles = [""] * len(vendor.titles)
    one_run = vendor.steps_are_one_run and technique != "rheometer"
    is_plain = vendor is vendors.PLAIN_TABLE and technique in ("dsc", "dma")
    longest = max(blocks, key=lambda block: len(block.rows), default=None)
    filled = {block.sheet.name for block in blocks if len(block.rows) >= LEAST_ROWS}
    details = [text for name, text in texts.items() if name not in filled]
    sheet, is_new, own_text = None, True, ""
    for block in blocks:
        if block.sheet is not sheet:
            sheet, is_new, sections = block.sheet, True, _sections(texts[block.sheet.name], vendor)
        for level, pattern in enumerate(vendor.titles):
            if title := vendors.search(pattern, block.title):
                titles[level], is_new = title[1].strip(), True
                if pattern == vendor.titles[-1]:
                    own_text = next((each for each in sections if each.startswith(title[0])), "")
        columns = columns_of(block, named)
        signals = {column.heading.signal for column in columns}
        if lacking(technique, signals) or not signals >= set(named):
            continue
        if longest and block.headers != longest.headers and _is_side_table(block, longest):
            continue
        # A fact stated beside a result wins over one elsewhere in its sheet or workbook.
        text = "\n".join([own_text, texts[sheet.name], *details])
        mass_text = own_text if own_text and not one_run else text
        if is_plain and not is_new and _is_another_sample(results[-1].tables[-1], (block, columns)):
            is_new, text, mass_text = True, f"{block.title}\n{text}", block.title
        for label, part in _by_label(block) if is_plain else [("", block)]:
            if not results or label or (is_new and not one_run):
                name = ": ".join(filter(None, titles)) or sheet.name
                name = ": ".join(filter(None, [name, label]))
                results.append(StoredTest(name, text, "" if label else mass_text))
            results[-1].tables.append((part, columns))
        is_new = False
    if len(results) > MOST_TABLES:
        raise CampaignError(
            f"The file is over the limit of {MOST_TABLES:,} results.", "Export fewer at a time."
        )
    names = [result.name for result in results]
    for number, result in enumerate(results, 1):
        if names.count(result.name) > 1 and technique != "rheometer":
            result.name = ": ".join(filter(None, [result.name, f"table {number}"]))
    return results


def _sections(text: str, vendor: vendors.Vendor) -> Iterator[str]:
    """The text from each title to the next, which takes in what is listed below a table."""
    titles = re.finditer(vendor.titles[-1], text, re.I | re.M) if vendor.titles else ()
    starts = [*(title.start() for title in titles), len(text)]
    return (text[start:stop] for start, stop in pairwise(starts))


def _is_side_table(block: Block, longest: Block) -> bool:
    """Whether a table is so short beside the longest that it is a calibration or a summary."""
    return len(block.rows) < min(20, len(longest.rows) / 10)


def _by_label(block: Block) -> Iterator[tuple[str, Block]]:
    """The table split by its column of sample names, or whole with no name if it has none."""
    for index, header in enumerate(block.headers):
        if LABEL.fullmatch(name_key(header)):
            parts: dict[str, list[int]] = {}
            label = ""
            for row, cell in zip(block.rows, block.cells(index), strict=True):
                label = cell_text(cell) or label  # a name may stand in its first row only
                parts.setdefault(label, []).append(row)
            if len(parts) > 1 and min(map(len, parts.values())) >= LEAST_ROWS:
                yield from ((label, replace(block, rows=rows)) for label, rows in parts.items())
                return
    yield "", block


def _is_another_sample(earlier: Table, later: Table) -> bool:
    """Whether a table is another sample, and not the next page, step or frequency of this one."""
    stated_hz = {vendors.stated_frequency_hz(block.title) for block, _ in (earlier, later)}
    if len(stated_hz - {None}) > 1:
        return False
    ends, starts = _row_of(earlier, -1), _row_of(later, 0)
    if not math.isclose(ends.get("frequency", 0), starts.get("frequency", 0), rel_tol=0.1):
        return False
    jumps = abs(starts.get("temperature", 0) - ends.get("temperature", 0)) > LARGEST_GAP_K
    return jumps and not starts.get("time", 0) > ends.get("time", 0)


def _row_of(table: Table, position: int) -> dict[str, float]:
    """The time, temperature and frequency in one row of a table, as far as it has them."""
    block, columns = table
    signals = ("time", "temperature", "frequency")
    wanted = {c.heading.signal: c for c in columns[::-1] if c.heading.signal in signals}
    numbers = numbers_of(block, wanted.values())
    return {signal: float(numbers[c.index][position]) for signal, c in wanted.items()}
