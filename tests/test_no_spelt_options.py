"""Outside the command line, the source names an option only as a Field or a Remedy."""

import ast
import re

import pytest

from tests.conftest import ROOT

SPELT = re.compile(r"(?<![\w-])--([a-z]|\{)|\b(in|to) the campaign file")
SOURCES = [
    path
    for package in ("campaign", "plugins")
    for path in sorted((ROOT / package).rglob("*.py"))
    if path.parent != ROOT / "campaign/cli" and path != ROOT / "campaign/remedies.py"
]


def spelt_in(source):
    """The texts that spell an option, other than docstrings and an option's own declaration."""
    nodes = list(ast.walk(ast.parse(source)))
    allowed = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.Call) and ast.unparse(node.func).casefold().endswith("option"):
            allowed.update(each for each in node.args if " " not in ast.unparse(each))
    texts = (n for n in nodes if isinstance(n, ast.Constant | ast.JoinedStr) and n not in allowed)
    return [text for text in map(ast.unparse, texts) if SPELT.search(text)]


@pytest.mark.parametrize(
    ("source", "is_found"),
    [
        ('raise CampaignError("No.", "Add --correct REASON.")', True),
        ('warn(f"Give --{name}.")', True),
        ('x = Option("--mass", help="As --rate.")', True),
        ('x = Option("--mass", help="In mg.")', False),
        ('"""What --json prints."""', False),
    ],
)
def test_the_search_finds_a_spelt_option(source, is_found):
    assert bool(spelt_in(source)) == is_found


def test_no_message_spells_an_option():
    found = {str(p.relative_to(ROOT)): spelt_in(p.read_text(encoding="utf-8")) for p in SOURCES}
    assert {path: texts for path, texts in found.items() if texts} == {}


def test_no_template_spells_an_option():
    templates = list((ROOT / "campaign/web/templates").glob("*.html"))
    assert templates
    assert [p.name for p in templates if re.search(r"\s--[a-z]", p.read_text("utf-8"))] == []
