import json
import re
from pathlib import Path
from pkgutil import resolve_name

import jsonschema
import pytest
from ruamel.yaml import YAML

from campaign import Campaign
from campaign.cli.app import COMMANDS
from campaign.cli.lazy import as_command
from campaign.spec.schema import json_schema
from tests.manual import ROOT, blocks, follow, page


def test_the_tutorial(cli):
    printed = follow("tutorial.md", cli)
    status = Campaign.open("amino_acids").status()
    assert (status.measured, len(status.failed), status.waiting) == (7, 1, [])
    assert "too few results" in printed[-2]
    assert Path("report.html").exists()
    assert Path("results.xlsx").exists()


def test_your_own_campaign(cli):
    for name in ("own-campaign.md", "rehearsal.md", "python.md"):
        follow(name, cli)
    assert Campaign.open("adhesive").status().measured == 4
    assert Path("rehearsal.png").exists()


def test_bringing_old_data(cli):
    first, suggestion, in_columns, _ = follow("old-data.md", cli)
    assert "3 added" in in_columns
    assert "Ignored: Operator." in first
    assert "optimize" in suggestion
    status = Campaign.open("blends").status()
    assert (status.measured, status.best["tg"].label, status.best["tg"].value) == (5, "B1", 172.9)


def test_formulations(cli):
    sheet, recorded, control = follow("formulations.md", cli)
    assert "Mix A:B" in sheet
    assert "its index is" in recorded
    assert "Run 2, control" in control


def test_a_two_part_product(cli):
    assert all("4:1 by volume" in sheet for sheet in follow("two-part.md", cli))


def test_handing_over(cli):
    assert "at other ratios show what becomes of shear" in " ".join(
        follow("handover.md", cli)[2].split()
    )


def test_starting_from_data_sheets(cli):
    assert "Fox's rule" in follow("laws.md", cli)[0]


def test_meeting_a_specification(cli):
    assert follow("specification.md", cli)[0].count("Why:") == 4


def test_results_of_every_kind(cli):
    assert "viscosity = 1200 mPa·s, gel time = >240 min" in follow("results.md", cli)[1]


def test_a_day_in_the_lab(cli):
    follow("day.md", cli)
    assert Campaign.open("oven").status().measured == 3


def test_deciding(cli):
    assert "campaign add" in follow("deciding.md", cli)[-1]


def test_a_head_start(cli):
    assert "Borrowed: tg from supplier.csv (4 results" in follow("head-start.md", cli)[0]


def test_pairs(cli):
    assert "IPDA" in follow("pairs.md", cli)[-1]
    assert Campaign.open("shelf").status().other_sources == 3


def test_the_reference_names_every_command_and_option():
    reference = page("commands.md")
    for name, (target, _) in COMMANDS.items():
        (row,) = re.findall(rf"^\| `{name} (?!ID --dma).*", reference, re.MULTILINE)
        for parameter in as_command(resolve_name(f"campaign.cli.{target}"), name).params:
            option = parameter.opts[0]
            assert (
                option in row or option in ("--json", "--campaign", "--force") or option[0] != "-"
            )


def test_the_schema_is_current_and_the_reference_names_every_key():
    assert json.loads(page("campaign.schema.json")) == json_schema()
    keys = set()
    json.loads(
        page("campaign.schema.json"),
        object_hook=lambda o: keys.update(o.get("properties", ()) if "type" in o else ()) or o,
    )
    written = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", page("campaign-file.md")))))
    assert {"batch_g", "ahew", "until"} <= keys <= written


def test_the_schema_takes_every_example_and_no_misspelt_key():
    files = [*ROOT.glob("campaigns/*.yaml"), ROOT / "campaign/spec/template.yaml"]
    texts = [file.read_text(encoding="utf-8") for file in files]
    for name in [
        "own-campaign",
        "old-data",
        "pairs",
        "formulations",
        "two-part",
        "laws",
        "results",
        "day",
        "head-start",
    ]:
        texts += [text for language, _, text in blocks(f"{name}.md") if language == "yaml"]
    for text in texts:
        jsonschema.validate(YAML(typ="safe").load(text), json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"space": {"knid": "mixture"}, "outcomes": ["tg"]}, json_schema())


def anchors(file):
    titles = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    for file in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        prose = re.sub(
            "`.*?`", "", file.read_text(encoding="utf-8").replace("```", "`"), flags=re.S
        )
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
            target = file.parent / name if name else file
            assert target.exists(), f"{file.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{file.name} links to {name}#{anchor}"
