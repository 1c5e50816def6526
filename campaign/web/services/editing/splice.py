"""Changing a YAML text's values in place, so that all else stays as it was written.

A round trip through ruamel.yaml would realign the file, and drop the comments that follow a
removed entry. So its parser only says where each value is, and those spans are replaced.
"""

import json
import re
from typing import Any

from ruamel.yaml import YAML

NEEDS_NO_QUOTES = re.compile(r"(?!(null|Null|NULL)$)(-?[\w°]|\.\d)([\w°·%/.+() -]*[\w%).])?")
COMMENT = re.compile(r"(?m)(?:^|[ \t])(#.*)")
WIDTH = 100


def _on_one_line(value: Any) -> str:
    """Write a value in YAML's flow style, with quotes only where they are needed."""
    if isinstance(value, dict):
        entries = (f"{_on_one_line(key)}: {_on_one_line(each)}" for key, each in value.items())
        return "{" + ", ".join(entries) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_on_one_line, value)) + "]"
    if value is None:
        return "null"
    return value if NEEDS_NO_QUOTES.fullmatch(value) else json.dumps(value, ensure_ascii=False)


def _fresh_entry(key: str, value: Any, indent: int) -> str:
    """Write a new entry of a mapping, on several lines if it is nested or too long."""
    line, inner = f"{_on_one_line(key)}: {_on_one_line(value)}", "\n" + " " * (indent + 2)
    if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
        return f"{_on_one_line(key)}:" + "".join(f"{inner}- {_on_one_line(each)}" for each in value)
    if isinstance(value, dict) and value:
        is_nested = any(isinstance(each, dict) for each in value.values())
        if (is_nested and indent < 4) or indent + len(line) > WIDTH:
            entries = (inner + _fresh_entry(k, each, indent + 2) for k, each in value.items())
            return f"{_on_one_line(key)}:" + "".join(entries)
    return line


def written_out(data: dict[str, Any]) -> str:
    """A mapping of dictionaries, lists and strings as the text of a new file."""
    return "\n\n".join(_fresh_entry(key, value, 0) for key, value in data.items()) + "\n"


def _is_block(node: Any) -> bool:
    return node.id != "scalar" and not node.flow_style


def _is_written_after(value: Any, key: Any) -> bool:
    """Whether a value's text follows its key. An empty value or an alias has none there."""
    return bool(key.end_mark.index <= value.start_mark.index < value.end_mark.index)


def _old_positions(old: Any, new: Any) -> list[int | None]:
    """For each entry of `new`, find the position of the old one that it continues, if any."""
    if isinstance(old, dict):
        keys = list(old)
        renamed = {
            key: i
            for i, (key, before) in enumerate(zip(new, old, strict=False))
            if key not in old and before not in new and old[before] == new[key]
        }
        return [keys.index(key) if key in old else renamed.get(key) for key in new]
    unclaimed = dict(enumerate(old))
    positions: list[int | None] = []
    for item in new:
        same = next((i for i, each in unclaimed.items() if each == item), None)
        if same is not None:
            del unclaimed[same]
        positions.append(same)
    # An item with no equal was edited in place, if nothing else came from that place.
    return [i if each is None and i in unclaimed else each for i, each in enumerate(positions)]


class _Splicer:
    """Rewrites stretches of one YAML text. A `node` is ruamel.yaml's, and knows its place."""

    def __init__(self, text: str) -> None:
        self.text = text

    def _line_end(self, index: int) -> int:
        return end if (end := self.text.find("\n", index)) >= 0 else len(self.text)

    def _spans(self, block: Any) -> list[tuple[int, int]]:
        """Find where each entry of a block starts and ends, with its last line's comment."""
        if block.id == "sequence":
            dashes = (self.text.rfind("-", 0, item.start_mark.index) for item in block.value)
            ends = (self._line_end(self.span(item)[1]) for item in block.value)
            return list(zip(dashes, ends, strict=True))
        return [
            (
                key.start_mark.index,
                self._line_end(self.span(value if _is_written_after(value, key) else key)[1]),
            )
            for key, value in block.value
        ]

    def span(self, node: Any) -> tuple[int, int]:
        """Find where a node starts and ends in the text."""
        if not _is_block(node):
            written = self.text[node.start_mark.index : node.end_mark.index]
            return node.start_mark.index, node.start_mark.index + len(written.rstrip())
        spans = self._spans(node)
        return spans[0][0], spans[-1][1]

    def within(self, start: int, end: int, node: Any, old: Any, new: Any) -> str:
        """Return the text from `start` to `end`, with the node changed from `old` to `new`."""
        first, last = self.span(node)
        if old == new:
            return self.text[start:end]
        if _is_block(node) and new and type(new) is type(old):
            changed = self._block(node, old, new)
        else:
            changed = self._flow(node, old, new)
        return self.text[start:first] + changed + self.text[last:end]

    def _flow(self, node: Any, old: Any, new: Any) -> str:
        """Rewrite a node on one line: value by value if its keys stay, or else as a whole."""
        start, end = self.span(node)
        if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
            pieces = []
            for key, value in node.value:
                if key.value in old and _is_written_after(value, key):
                    last = self.span(value)[1]
                    pieces.append(self.within(start, last, value, old[key.value], new[key.value]))
                    start = last
            if len(pieces) == len(old):
                return "".join(pieces) + self.text[start:end]
            start = self.span(node)[0]
        comments = COMMENT.findall(self.text[start:end].rpartition("\n")[0])
        return "  ".join([_on_one_line(new), *comments])

    def _entry(self, pair: Any, span: tuple[int, int], old: Any, key: str, new: Any) -> str:
        """Rewrite one key and its value in a block mapping. `key` may be a new name."""
        (name, value), (start, end) = pair, span
        head = self.text[start : name.end_mark.index] if name.value == key else _on_one_line(key)
        keeps_shape = not _is_block(value) or (new and type(new) is type(old))
        if old == new:
            return head + self.text[name.end_mark.index : end]
        if _is_written_after(value, name) and keeps_shape:
            return head + self.within(name.end_mark.index, end, value, old, new)
        return "  ".join([f"{head}: {_on_one_line(new)}", *COMMENT.findall(self.text[start:end])])

    def _block(self, node: Any, old: Any, new: Any) -> str:
        """Rewrite a block entry by entry. Comments move with the entry below them."""
        spans = self._spans(node)
        indent = spans[0][0] - self.text.rfind("\n", 0, spans[0][0]) - 1
        newline = "\n" + " " * indent
        if len(spans) != len(old):  # it merges another mapping in with <<, and is written out
            entries = [_fresh_entry(key, each, indent) for key, each in new.items()]
            return newline.join([*COMMENT.findall(self.text[spans[0][0] : spans[-1][1]]), *entries])
        origins, above, orphans = _old_positions(old, new), {}, ""
        for i, (start, end) in enumerate(spans):
            gap = self.text[spans[i - 1][1] : start] if i else newline
            if i in origins:
                above[i], orphans = orphans + gap, ""
            else:  # lines of comment outlive the entry that they stood above or in
                lines = (gap + self.text[start:end]).split("\n")
                orphans += "".join(f"\n{line}" for line in lines if line.lstrip().startswith("#"))
        pieces = []
        for origin, item in zip(origins, new, strict=True):
            if origin is None and isinstance(new, dict):
                gap = newline if indent else "\n\n"
                pieces.append(gap + _fresh_entry(item, new[item], indent))
            elif origin is None:
                pieces.append(f"{newline}- {_on_one_line(item)}")
            elif isinstance(new, dict):
                pair = node.value[origin]
                entry = self._entry(pair, spans[origin], old[pair[0].value], item, new[item])
                pieces.append(above[origin] + entry)
            else:
                entry = self.within(*spans[origin], node.value[origin], old[origin], item)
                pieces.append(above[origin] + entry)
        return "".join(pieces).lstrip() + orphans


def spliced(text: str, old: Any, new: Any) -> str:
    """`text`, which holds the values `old`, changed as little as it takes to hold `new`.

    Values are dictionaries, lists and strings. The caller should read the result back: a value
    that an alias repeats elsewhere changes there too.
    """
    root = YAML(typ="safe", pure=True).compose(text.replace("\u00a0", " "))
    return _Splicer(text).within(0, len(text), root, old, new)
