import json
import re
from pathlib import Path
from pkgutil import resolve_name

import jsonschema
import pytest
from ruamel.yaml import YAML

from campaign import Campaign
from campaign.cli.app import COMMANDS, plugin_command
from campaign.cli.lazy import as_command
from campaign.extensions import registry
from campaign.extensions.declarations import Command
from campaign.spec.schema import json_schema
from tests.manual import ROOT, blocks, follow, page


def test_the_readme(cli):
    assert "Batch card, side B" in follow("../README.md", cli)[-1]


def test_the_tutorial(cli):
    follow("tutorial.md", cli)
    status = Campaign.open("potting").status()
    assert (status.measured, status.waiting) == (6, [])
    assert Path("report.html").exists()
    assert Path("P-5.html").exists()


@pytest.mark.parametrize("name", ["../README.md", "tutorial.md"])
def test_the_excerpts_are_from_the_example(name):
    example = (ROOT / "campaigns/potting_compound.yaml").read_text(encoding="utf-8")
    shown = "".join(text for language, _, text in blocks(name) if language == "yaml")
    assert "goal:" in shown
    assert [line for line in shown.replace("  ...\n", "").splitlines() if line not in example] == []


def test_the_amino_acid_campaign(cli):
    follow("amino-acids.md", cli)
    assert Campaign.open("amino_acids").status().measured == 1
    assert Path("rehearsal.png").exists()


def test_formulations(cli):
    two_part, blend, pair = follow("formulations.md", cli)
    assert "4:1 by volume" in two_part
    assert "standard" in blend
    assert "DGEBA + IPDA" in pair


def test_the_materials_make_a_campaign(cli):
    ((_, _, materials),) = blocks("materials.md")
    parts = "{resin: {of: [DGEBA, HDDGE, tough]}, hardener: {of: [D-230], index: 1}}"
    rest = f"space: {{kind: formulation, parts: {parts}}}\noutcomes: [tg]\ngoal: {{tg: max}}"
    Path("shelf.yaml").write_text(materials + rest, encoding="utf-8")
    assert "A1182" in cli("add", "DGEBA=1").out


def test_goals_and_results(cli):
    printed = follow("goals.md", cli)
    assert "viscosity = 1200 mPa·s, gel time = >240 min" in printed[1]
    assert "121.25 °C (mean of 2)" in printed[-1]


def test_starting_from_what_is_known(cli):
    from_data_sheets, from_a_source = follow("prior-knowledge.md", cli)
    assert "Fox's rule" in from_data_sheets
    assert "from supplier.csv (4 results" in from_a_source


def test_bringing_in_old_data(cli):
    in_rows, in_columns = follow("old-data.md", cli)
    assert "5 added (IDs 1 to 5)" in in_rows
    assert "3 added" in in_columns
    lab = Campaign.open("blends")
    status = lab.status()
    assert (status.measured, status.best["tg"].label, status.best["tg"].value) == (7, "B1", 172.9)
    assert lab.next()[0].strategy == "optimize"


def test_daily_work(cli):
    follow("daily-work.md", cli)
    status = Campaign.open("oven").status()
    assert (status.measured, len(status.waiting)) == (2, 1)


def test_deciding(cli):
    assert "The nearest miss is run 4" in follow("deciding.md", cli)[-1]


def test_python(cli):
    follow("python.md", cli)
    assert Campaign.open("blend").status().measured == 9


def test_the_reference_names_every_command_and_option():
    reference = page("commands.md")
    for name, (target, _) in COMMANDS.items():
        (row,) = re.findall(rf"^\| `{name} (?!ID --dma).*", reference, re.MULTILINE)
        for parameter in as_command(resolve_name(f"campaign.cli.{target}"), name).params:
            option = parameter.opts[0]
            assert (
                option in row or option in ("--json", "--campaign", "--force") or option[0] != "-"
            )


@pytest.mark.parametrize("entry", registry.installed(Command))
def test_the_manual_names_every_option_of_an_analysis(entry):
    pages = ["instrument-files.md", "cure.md", "tg.md", "molecular-dynamics.md"]
    written = set(re.findall(r"--[\w-]+", " ".join(map(page, pages))))
    command = as_command(plugin_command(entry), entry)
    options = {each.opts[0] for each in command.params if each.opts[0].startswith("--")}
    assert options - written <= {"--campaign", "--force"}


def test_the_schema_is_current_and_the_reference_names_every_key():
    assert json.loads(page("campaign.schema.json")) == json_schema()
    keys = set()
    json.loads(
        page("campaign.schema.json"),
        object_hook=lambda o: keys.update(o.get("properties", ()) if "type" in o else ()) or o,
    )
    reference = page("campaign-file.md") + page("materials.md")
    written = set(re.findall(r"\w+", " ".join(re.findall("`(.*?)`", reference))))
    assert {"batch_g", "ahew", "until"} <= keys <= written


def test_the_schema_takes_every_example_and_no_misspelt_key():
    files = [*ROOT.glob("campaigns/*.yaml"), ROOT / "campaign/spec/template.yaml"]
    texts = [file.read_text(encoding="utf-8") for file in files]
    for file in ROOT.glob("docs/*.md"):
        texts += [text for _, _, text in blocks(file.name) if re.search("(?m)^space:", text)]
    for text in texts:
        jsonschema.validate(YAML(typ="safe").load(text), json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"space": {"knid": "mixture"}, "outcomes": ["tg"]}, json_schema())


def anchors(file):
    titles = re.findall(r"(?m)^#+ (.*)", file.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_link_leads_to_a_file_and_a_heading():
    for file in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]:
        prose = re.sub(
            "`.*?`", "", file.read_text(encoding="utf-8").replace("```", "`"), flags=re.S
        )
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", prose):
            target = file.parent / name if name else file
            assert target.exists(), f"{file.name} links to {name}"
            assert not anchor or anchor in anchors(target), f"{file.name} links to {name}#{anchor}"


def test_the_readme_lists_every_page():
    listed = re.findall(r"docs/([\w-]+\.md)", page("../README.md").partition("## Manual")[2])
    assert sorted(listed) == sorted(file.name for file in ROOT.glob("docs/*.md"))


def test_every_page_that_the_code_names_exists():
    named = {
        name
        for folder in ("campaign", "campaigns", "plugins", "benchmarks", "scripts")
        for file in (ROOT / folder).rglob("*")
        if file.suffix in (".py", ".html", ".yaml")
        for name in re.findall(r"docs/[\w.-]*\w", file.read_text(encoding="utf-8"))
    }
    assert "docs/install.md" in named
    assert [name for name in named if not (ROOT / name).exists()] == []
