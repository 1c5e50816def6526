"""Exports that put legs or frequencies side by side, rewritten as ordinary tables."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from campaign.plugin.tables import Cell, Sheet, cell_text
from campaign_thermal.readers import vendors
from campaign_thermal.readers.blocks import Block
from campaign_thermal.readers.columns import Column, numbers_of
from campaign_thermal.readers.geometry import stated_modulus_kind
from campaign_thermal.readers.signals import AT_FREQUENCY, recognise
from campaign_thermal.run import Floats

_NUMBER = r"-?\d+(?:[.,]\d+)?"
RANGE = re.compile(rf"({_NUMBER})[^/]*/({_NUMBER})\(K/min\)/({_NUMBER}).*")
KEPT_LINES = ("#FORMAT", "#SAMPLE MASS", "#EXO")


def netzsch_legs(block: Block, chosen: str = "") -> list[Sheet]:
    """A sheet for each sample of a NETZSCH "DATA COMPARE" export, or none if it is not one.

    Its columns share one rising temperature, so only the header says which of them is a cooling,
    and how fast. `chosen` is the position of the one column that the user wants, if any.
    """
    sheet = block.sheet
    lines = [sheet.separator.join(map(str, sheet.rows[row])) for row in block.text_above]
    kinds = next((line for line in lines if line.startswith("#EXPORTTYPE")), "")
    starts = [found.start() for found in re.finditer("DATA COMPARE", kinds)]
    columns = _columns(block.headers)
    if not starts or len(columns) != len(starts) + 1 or columns[0].heading.signal != "temperature":
        return []
    numbers = numbers_of(block, columns)
    # By each sample's file: its name, its header lines, and its legs as (min, °C, heat flow).
    samples: dict[str, tuple[str, list[list[Cell]], list[Floats]]] = {}
    for column, start, stop in zip(columns[1:], starts, [*starts[1:], None], strict=True):
        if column.heading.signal != "heat_flow" or chosen not in ("", str(column.index + 1)):
            continue
        facts = {line[: starts[0]].strip(" :"): line[start:stop].strip() for line in lines[:-1]}
        if not (ramp := RANGE.fullmatch(facts.get("#RANGE", ""))):
            continue  # a hold has no extent on an axis of temperature
        from_c, rate, to_c = (vendors.number(text) for text in ramp.groups())
        rows = np.c_[numbers[0], numbers[column.index]]
        rows = rows[np.isfinite(rows).all(axis=1)]
        if to_c <= from_c:
            rows = rows[::-1]
        if not rate or len(rows) < 2:
            continue
        head: list[list[Cell]] = [
            [f"{k}:{v}"] for k, v in facts.items() if k.startswith(KEPT_LINES)
        ]
        head.append(["Time/min", columns[0].header, column.header])
        key = facts.get("#FILE", "")
        *_, legs = samples.setdefault(key, (facts.get("#SAMPLE") or key or "run", head, []))
        began_min = legs[-1][-1, 0] + 1 / rate if legs else 0
        legs.append(np.c_[began_min + np.abs(rows[:, 0] - rows[0, 0]) / rate, rows])
    names = [name for name, *_ in samples.values()]
    return [
        Sheet(
            block.sheet.path,
            name if names.count(name) == 1 else key,
            head + np.vstack(legs).tolist(),
            ";",
        )
        for key, (name, head, legs) in samples.items()
    ]


def frequency_pairs(block: Block) -> list[Sheet]:
    """A sheet for each specimen, if the table is made of temperature and signal pairs; else none.

    Each pair stands under a label such as "A 10Hz", and the pairs may come in any order.
    """
    above = [[cell_text(cell) for cell in block.sheet.rows[i]] for i in block.text_above[-3:]]
    columns = _columns(above[-1] if above else [])
    pairs = list(zip(columns[::2], columns[1::2], strict=False))
    if len(pairs) < 2 or {x.heading.signal for x in columns[::2]} != {"temperature"}:
        return []
    labels = [
        " ".join(" ".join(row[x.index : y.index + 1]) for row in above[-2:-1]) for x, y in pairs
    ]
    if not all(map(AT_FREQUENCY.search, labels)):
        return []
    numbers = numbers_of(block, columns)
    specimens: dict[str, list[list[Cell]]] = {}
    for label in dict.fromkeys(labels):
        own = [pair for pair, each in zip(pairs, labels, strict=True) if each == label]
        hz, sides = next(AT_FREQUENCY.finditer(label)), [column for pair in own for column in pair]
        table = np.column_stack([numbers[column.index] for column in sides])
        table = table[np.isfinite(table).any(axis=1)]
        rows = specimens.setdefault(AT_FREQUENCY.sub("", label).strip(" ,_-") or "run", [])
        rows.append([f"Frequency ({hz[2]})", *(column.header for column in sides)])
        rows += np.insert(table, 0, vendors.number(hz[1]), axis=1).tolist()
    # Of the text above the table, only the geometry holds for every specimen and frequency.
    geometry: list[list[Cell]] = [
        [line] for line in block.title.splitlines()[:-2] if stated_modulus_kind(line)
    ]
    return [
        replace(block.sheet, name=name, rows=geometry + rows) for name, rows in specimens.items()
    ]


def _columns(headers: Sequence[str]) -> list[Column]:
    headings = ((index, header, recognise(header)) for index, header in enumerate(headers))
    return [Column(index, header, heading) for index, header, heading in headings if heading]
