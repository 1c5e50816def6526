"""The code blocks of the manual's pages."""

import os
import re
import runpy
import shlex
from pathlib import Path
from unittest.mock import patch

ROOT = Path(__file__).resolve().parents[1]
BLOCK = re.compile(r'^```(\w*)(?: title="(.*?)")?\n(.*?)^```', re.DOTALL | re.MULTILINE)


def page(name):
    return (ROOT / "docs" / name).read_text(encoding="utf-8")


def blocks(name):
    """Each block's language, title and text. A titled block is saved under its title first."""
    for language, title, text in BLOCK.findall(page(name)):
        if title:
            Path(title).parent.mkdir(parents=True, exist_ok=True)
            Path(title).write_text(text, encoding="utf-8")
        yield language, title, text


def _wording(text):
    """Without its layout and its numbers, whose last digits differ between library versions."""
    return " ".join(re.sub(r"-?\d[\d.]*", "0", text).replace("─", " ").split())


def _run(line, cli):
    """Run one line of a console block as a shell would, with its wildcards and its `> FILE`."""
    command, _, output_file = line.partition(" > ")
    arguments = []
    for word in shlex.split(command)[2:]:
        arguments += sorted(Path().glob(word)) if "*" in word else [word]
    with patch.dict(os.environ, COLUMNS="100"):
        finished = cli(*arguments)
    if output_file:
        Path(output_file).write_text(finished.out, encoding="utf-8")
    return finished.text


def follow(name, cli):
    """Do all that a page says, and return what each command printed.

    A text block after a console block is an excerpt of what those commands print.
    """
    printed, latest = [], []
    for language, title, text in blocks(name):
        if language == "text" and latest:
            for line in text.replace("...\n", "").splitlines():
                assert _wording(line) in _wording(" ".join(latest)), f"{name} shows: {line}"
        latest = []
        if language == "console":
            latest = [_run(line, cli) for line in text.splitlines()]
            printed += latest
        elif language == "python" and title:
            runpy.run_path(title)
    return printed
