"""The page on predicting Tg, followed as a user would."""

import re
import shlex

import pytest

from tests.manual import blocks

NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")


def words_and_numbers(line):
    """Split a line of a table into its words and its numbers."""
    return NUMBER.sub("#", line).split(), [float(each) for each in NUMBER.findall(line)]


def test_the_page_shows_what_its_commands_print(cli):
    printed, checked = [], 0
    for language, _, text in blocks("tg.md"):
        if language == "console":
            printed = list(map(words_and_numbers, cli(*shlex.split(text)[2:]).out.splitlines()))
        elif language == "text":
            for words, numbers in map(words_and_numbers, text.splitlines()):
                # The last digit may round the other way with other versions of the libraries.
                assert (words, pytest.approx(numbers, abs=1)) in printed
                checked += 1
    assert checked == 6
