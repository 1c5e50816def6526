"""Instrument files and analyses. The curves are simulated."""

from importlib.metadata import EntryPoint
from pathlib import Path

import pytest

from campaign.extensions import registry
from campaign.plugin import Measurement
from campaign.plugin.protocols import Reading
from tests.lab import write
from tests.thermal import exports

RUN = "/c/epoxy_adhesive/runs/1"
SWEEP = [("sweep.csv", exports.dma_dialects(exports.sweep())["plain table"].encode())]
DUROMETER = Measurement(
    "Hardness.", f"{__name__}:measure", {"shore_d": "hardness"}, {"add-on": "."}
)


def measure(paths, methods, options):
    more = float(options.get("add-on", 0))
    return [Reading("shore_d", float(path.read_text()) + more, "", [path]) for path in paths]


def pictures(page):
    return [has for _, has in page.tags if has.get("src", "").startswith("data:image/svg")]


def test_the_picked_point_is_shown_before_it_is_recorded(ana, adhesive):
    preview = ana.send(RUN, "instrument", {"measurement": "dma", "files": SWEEP})
    assert ("Tg 120.3" in preview.text, len(pictures(preview))) == (True, 1)
    assert len(adhesive.log()) == 1
    assert "accept" not in ana.send(preview, "options", {"option.window": "20..60"}).forms
    ana.send(preview, "accept")
    run = adhesive.state().experiments[1]
    assert run.values["tg"] == pytest.approx(120.3, abs=0.1)
    assert run.results["tg"].files[0]["name"] == "sweep.csv"
    assert Path(run.attachments[0]).read_bytes() == SWEEP[0][1]


def test_a_file_that_cannot_be_read_is_named_without_its_folder(ana, adhesive):
    page = ana.send(RUN, "instrument", {"measurement": "dma", "files": [("odd.txt", b"\0\1\2")]})
    assert ("odd.txt: " in page.text, "uploads" in page.text) == (True, False)
    assert "accept" not in page.forms


def test_a_plugins_measurement_appears_by_itself(ana, monkeypatch):
    group, entries = "campaign.measurements", registry._entries
    own = {"durometer": EntryPoint("durometer", f"{__name__}:DUROMETER", group)}
    monkeypatch.setattr(registry, "_entries", lambda g: entries(g) | (own if g == group else {}))
    lab = write(
        "space: {kind: mixture, components: [a, b]}\noutcomes: [hardness]\ngoal: {hardness: max}"
    )
    lab.next()
    preview = ana.send(
        "/c/lab/runs/1", "instrument", {"files": [("d.txt", b"81"), ("d.txt", b"83")]}
    )
    ana.send(ana.send(preview, "options", {"option.add-on": "1"}), "accept")
    assert lab.state().experiments[1].values == {"hardness": 83}
