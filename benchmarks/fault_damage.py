"""Ways to damage a sound input file at random, for `faults.py` and the mutation tests.

Random bytes mostly stop at a file's parser. So most of the damage here keeps the syntax whole, and
changes lines, cells or values, which reaches the code behind the parser.
"""

import csv
import io
import re
import zipfile

from xlsxwriter import Workbook

BYTES = [b"", b"1e999", b"nan", *(bytes([byte]) for byte in b',;\n"-0{]:\0\xff ')]
CELLS = [
    "",
    "0",
    "-1",
    "nan",
    "inf",
    "1e308",
    "1e17",
    "1e-300",
    "1.2.3",
    '"',
    "text",
    "\0",
    "٣",
    "\t",
]
NUMBERS = ["0", "-1", "1", "2", "0.4", "1e-9", "1e-300", "999", "1e14", "1e200", "1e999", "9" * 30]
NOT_NUMBERS = ["NaN", "null", "true", "[]", "{}", '""', '"x"', "[0]", "50%", ">5", "<0", "²"]
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:\.\d+)?(?:e[-+]?\d+)?(?![\w.])")
WORD_OR_STRING = re.compile(r'"[^"\n]*"|[^\W\d][\w-]*')


def pick(choices, rng):
    """One item of a list, as it is. NumPy's own `choice` would turn it into an array's type."""
    return choices[rng.integers(len(choices))]


def damage_bytes(content, rng):
    """Insert, replace or delete a few bytes in one to three places."""
    for _ in range(rng.integers(1, 4)):
        at, copied_from = rng.integers(len(content), size=2)
        piece = pick([*BYTES, rng.bytes(1), content[copied_from : copied_from + 8]], rng)
        content = content[:at] + piece + content[at + pick([0, 1, 1, 4], rng) :]
    return content


def damage_lines(text, rng):
    """Drop, repeat or shuffle lines, or overwrite part of a column. The bytes may be cut short."""
    lines = text.split("\n")
    for _ in range(rng.integers(1, 4)):
        # Half of the damage falls on the header, which is a small part of the file.
        at = rng.integers(min(len(lines), rng.choice([12, len(lines)])))
        span = slice(at, at + rng.choice([1, 3, 40, 1000]))
        token, kind = rng.choice(CELLS), rng.integers(7)
        if kind == 0:
            lines[span] = [""]
        elif kind == 1:
            lines[span] = lines[span] * 2
        elif kind == 2:
            lines[span] = rng.permutation(lines[span]).tolist()
        elif kind == 3:
            lines[span] = [lines[at]] * len(lines[span])
        elif kind == 4:
            cut = rng.integers(len(lines[at]) + 1)
            lines[at] = lines[at][:cut] + token + lines[at][cut + rng.integers(4) :]
        else:
            separator = next((mark for mark in ("\t", ";", "     ") if mark in lines[at]), ",")
            rows = [line.split(separator) for line in lines[span]]
            column = rng.integers(len(rows[0]))
            lines[span] = [separator.join([*r[:column], token, *r[column + 1 :]]) for r in rows]
    content = bytearray("\n".join(lines).encode())
    if content and rng.random() < 0.1:
        content[rng.integers(len(content))] = rng.integers(256)
    return content[: rng.integers(len(content) + 1)] if rng.random() < 0.2 else content


def damage_values(text, rng):
    """Replace one or two numbers or words by an extreme, another type or another word."""
    for _ in range(rng.integers(1, 3)):
        numbers, words = list(NUMBER.finditer(text)), list(WORD_OR_STRING.finditer(text))
        if numbers and rng.random() < 0.6:
            old, usual = pick(numbers, rng), NUMBERS
        else:
            old, usual = pick(words, rng), [word[0] for word in words]
        new = pick(usual if rng.random() < 0.7 else NUMBERS + NOT_NUMBERS, rng)
        text = text[: old.start()] + new + text[old.end() :]
    return text.encode()


def damage_text(content, rng):
    """A text file with damaged bytes, lines or values."""
    way = rng.random()
    if way < 0.2:
        return damage_bytes(content, rng)
    if way < 0.5:
        return bytes(damage_lines(content.decode(), rng))
    return damage_values(content.decode(), rng)


def as_workbook(content):
    """Comma- or tab-separated text as the bytes of an .xlsx file, with numbers as numbers."""
    text = content.decode(errors="replace").replace("\r", "")
    separator = "\t" if "\t" in text.rstrip().rpartition("\n")[2] else ","
    rows = csv.reader(text.split("\n"), delimiter=separator, quoting=csv.QUOTE_NONE)
    packed = io.BytesIO()
    with Workbook(packed, {"in_memory": True, "strings_to_numbers": True}) as workbook:
        sheet = workbook.add_worksheet()
        for number, row in enumerate(rows):
            sheet.write_row(number, 0, row)
    return packed.getvalue()


def damage_workbook(content, rng):
    """The text as a workbook with damaged cells, damaged XML inside it, or a damaged archive."""
    way = rng.random()
    if way < 0.6:
        return as_workbook(damage_text(content, rng))
    if way < 0.7:
        return damage_bytes(as_workbook(content), rng)
    sound, packed = zipfile.ZipFile(io.BytesIO(as_workbook(content))), io.BytesIO()
    target = pick(["worksheets/sheet1", "sharedStrings", "workbook", "styles"], rng)
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sound.namelist():
            part = sound.read(name)
            archive.writestr(name, damage_text(part, rng) if name == f"xl/{target}.xml" else part)
    return packed.getvalue()
