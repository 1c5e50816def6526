"""Analyses as tasks on the page. The curves are simulated."""

import json
import math
import re
import shutil
from dataclasses import dataclass
from importlib.metadata import EntryPoint
from pathlib import Path
from typing import Annotated

import numpy as np
import pytest

from benchmarks.kinetics_paper import RESIN
from campaign.cache import Cache
from campaign.extensions import registry
from campaign.plugin import Analysis, Command, Setting, Task
from campaign.plugin.analyses import Answer, Findings
from campaign.plugin.output import Document, Section
from tests.thermal import exports
from tests.web.test_instruments import SWEEP, pictures

# First order, with k = 1/h at 160 °C.
A_PER_S = math.exp(60e3 / (8.314462618 * 433.15)) / 3600
LAW = {"a1_per_s": A_PER_S, "e1_kj_mol": 60, "a2_per_s": 0, "e2_kj_mol": 60, "m": 0, "n": 1}
MODEL = {"kind": "cure-kinetics", "enthalpy_j_g": 400, **LAW}
TG_POINTS = "alpha,tg_c\n" + "".join(
    f"{a},{-20 + 170 * 0.5 * a / (1 - 0.5 * a):.1f}\n" for a in (0, 0.2, 0.4, 0.6, 0.8, 0.9, 1)
)


def model(**changes):
    return [("resin.json", json.dumps(MODEL | changes).encode())]


def ramps(*rates):
    rng = np.random.default_rng(0)
    tables = {rate: RESIN.heat_flow(RESIN.ramp(rate), rng, noise=0.003) for rate in rates}
    return [(f"{rate}.csv", each.to_csv(index=False).encode()) for rate, each in tables.items()]


def link_to(page, task):
    """The last, since the steps that follow a result come after the related tasks."""
    return [link for link in page.links if link.partition("?")[0] == f"/analyses/{task}"][-1]


def test_every_task_has_a_form_that_asks_for_its_file(ana):
    links = [link for link in ana.open("/analyses").links if link.startswith("/analyses/")]
    names = {link.rpartition("/")[2] for link in links}
    assert {
        "dma",
        "dsc",
        "kinetics",
        "gel",
        "tg-cure",
        "cure-cycle",
        "thick-part",
        "md-tg",
    } <= names
    for link in links:
        page = ana.send(link, "analysis")
        assert (len(page.invalid), "No file was chosen" in page.text) == (1, True)
        assert not {"file.html", "file.save", "file.plot"} & page.forms["analysis"].offered


def test_one_road_leads_from_ramps_to_a_schedule_and_a_thick_part(ana, cli):
    fitted = ana.send(
        "/analyses/kinetics",
        "analysis",
        {"file.files": ramps(3, 10, 20), "option.model": "kamal-sourour"},
    )
    assert "Activation energy 46 kJ/mol" in fitted.text
    form = ana.open(link_to(fitted, "cure-cycle"))
    assert form.forms["analysis"].values["option.target-alpha"] == "95%"
    found = ana.send(form, "analysis", {"option.max-temperature": "100 °C"})

    Path("resin.json").write_bytes(
        ana.open(next(a for a in fitted.links if "/saved/" in a)).content
    )
    options = ["--target-alpha", "0.95", "--max-temperature", "100", "--json"]
    schedule = cli("analyze", "cure-cycle", "resin.json", *options).json["schedule"]
    assert schedule in found.text

    thick = ana.open(link_to(found, "thick-part"))
    assert thick.forms["analysis"].values["option.schedule"] == schedule
    assert ana.send(thick, "analysis").invalid == ["option.thickness"]
    hot = ana.send(thick, "analysis", {"option.thickness": "2,5 cm"})
    peak_c = int(re.search(r"Hottest inside the part (\d+)", hot.text)[1])
    assert 100 < peak_c < 100 + 138.1 / 1.8  # the most that its heat could give


def test_fields_take_units(ana):
    typed = {"option.target-alpha": "95 %", "option.max-temperature": "320 °F"}
    typed |= {"option.start": "433,15 K", "file.model": model()}
    page = ana.send("/analyses/cure-cycle", "analysis", typed)
    assert "Shortest schedule 3 h at 160 °C" in page.text  # ln 20 hours


def test_a_result_can_be_downloaded_as_a_report_in_the_pages_words(ana):
    typed = {"file.model": model(), "option.schedule": "2 h at 160 °C"}
    page = ana.send("/analyses/own-schedule", "analysis", typed)
    report = ana.open(link_to(page, "own-schedule/report")).content.decode()
    assert all(each in report for each in ("86.5%", "resin.json", "“Tg against cure”", "image/svg"))
    assert not re.search(r" --[a-z]+-|uploads", report)


def test_a_step_aside_comes_back_with_the_model_the_curve_and_what_was_typed(ana):
    typed = {"file.model": model(), "option.schedule": "2 h at 160 °C"}
    first = ana.send("/analyses/own-schedule", "analysis", typed)
    assert "Cure, at most 86.5%" in first.text  # 1 - exp(-2)
    table = {"file.tables": [("points.csv", TG_POINTS.encode())]}
    curve = ana.send(link_to(first, "tg-cure"), "analysis", table)
    assert "Go on where you were" in curve.text
    again = ana.send(link_to(curve, "own-schedule"), "analysis")
    assert "Degree of cure 86.5% Tg 109 °C" in again.text  # DiBenedetto's equation


def test_a_task_with_no_model_leads_to_the_one_that_makes_it(ana):
    assert "From DSC ramps" in ana.open(link_to(ana.open("/analyses/thick-part"), "kinetics")).text


@pytest.mark.parametrize(
    ("option", "typed", "words"),
    [
        ("target-alpha", "95", "Write 95% for that."),
        ("target-alpha", "120%", "120% is not between 1% and 99.99%."),
        ("max-temperature", "2 h", "'2 h' is not in °C."),
        ("max-temperature", "hot", "'hot' is not a number."),
        ("max-temperature", "", "needs a limit on temperature"),
        ("max-holds", "2,5", "'2,5' is not a whole number."),
    ],
)
def test_a_refusal_is_at_its_field_and_loses_nothing(ana, option, typed, words):
    given = {"option.target-alpha": "90%", "option.max-temperature": "160 °C"}
    given[f"option.{option}"] = typed
    page = ana.send("/analyses/cure-cycle", "analysis", given | {"file.model": model()})
    assert (page.invalid, words in page.text) == ([f"option.{option}"], True)
    assert given.items() <= page.forms["analysis"].values.items()
    assert "resin.json" in page.text


def test_a_remedy_is_a_button(ana):
    typed = {"file.model": model(adequate=False), "option.schedule": "2 h at 160 °C"}
    refused = ana.send("/analyses/own-schedule", "analysis", typed)
    assert refused.invalid == ["file.model"]
    assert "86.5%" in ana.press(refused, "Allow a poor fit").text


def test_files_stay_and_can_be_added_to_or_left_out(ana):
    page = ana.send("/analyses/dma", "analysis", {"file.files": SWEEP})
    assert ("120.3 °C" in page.text, len(pictures(page))) == (True, 1)
    other = exports.dma_dialects(exports.sweep(tg_c=95.2))["plain table"]
    page = ana.send(page, "analysis", {"file.files": [("other.csv", other.encode())]})
    assert ("120.3 °C" in page.text, "95.2 °C" in page.text) == (True, True)
    page = ana.send(page, "analysis", {"keep.files.1": None})
    assert ("120.3 °C" in page.text, "95.2 °C" in page.text) == (False, True)


def test_a_sweep_with_no_tg_is_refused_with_its_plot(ana):
    page = ana.send("/analyses/dma", "analysis", {"file.files": SWEEP, "option.window": "20 to 60"})
    assert (len(page.invalid), len(pictures(page))) == (1, 1)


def test_an_upload_that_is_gone_is_asked_for_again(ana):
    page = ana.send("/analyses/dma", "analysis", {"file.files": SWEEP, "option.frequency": "2 Hz"})
    shutil.rmtree(Cache("uploads").folder / page.forms["analysis"].values["upload.files"])
    page = ana.open(page.url)
    assert page.invalid == ["file.files"]
    assert page.forms["analysis"].values["option.frequency"] == "2 Hz"
    assert "120.3" in ana.send(page, "analysis", {"file.files": SWEEP}).text


def test_scans_go_along_from_one_task_to_the_next(ana):
    scanned = ana.send("/analyses/dsc", "analysis", {"file.files": ramps(10)})
    assert "10.csv" in ana.open(link_to(scanned, "kinetics")).text


def test_ramps_too_few_for_a_model_still_show_their_heat(ana):
    page = ana.send("/analyses/kinetics", "analysis", {"file.files": ramps(10)})
    assert "138." in page.text
    assert not any("/saved" in link or "cure-cycle" in link for link in page.links)


@dataclass(frozen=True)
class DensityInputs:
    """The density of a plaque of one area."""

    weighing: Annotated[Path, Setting("Weighing")]
    thickness: Annotated[float, Setting("Thickness", unit="mm")] = 1.0


def density(inputs):
    value = float(inputs.weighing.read_text()) / inputs.thickness
    document = Document("Density", [Section("", [f"It is {value:g}."])])
    return Findings(document, {"density": value}, [Answer("Density", f"{value:g}")])


def plain_command(file: Path):
    print(file.read_text())


DENSITY = Analysis(
    "Density.", f"{__name__}:density", DensityInputs, [Task("rho", "How dense?", "")]
)
PLAIN = Command("As before.", f"{__name__}:plain_command")


def test_a_plugins_analysis_is_a_command_and_a_task(ana, cli, monkeypatch):
    group, entries = "campaign.commands", registry._entries
    own = {
        name: EntryPoint(name, f"{__name__}:{declared}", group)
        for name, declared in (("analyze.rho", "DENSITY"), ("analyze.plain", "PLAIN"))
    }
    monkeypatch.setattr(registry, "_entries", lambda g: entries(g) | (own if g == group else {}))
    Path("g.txt").write_text("30")
    assert cli("analyze", "rho", "g.txt", "--thickness", "2 cm", "--json").json == {"density": 1.5}
    assert cli("analyze", "plain", "g.txt").text.strip() == "30"
    assert "How dense?" in ana.open("/analyses").text
    typed = {"file.weighing": [("g.txt", b"30")], "option.thickness": "2 cm"}
    assert "It is 1.5." in ana.send("/analyses/rho", "analysis", typed).text
