"""A damaged export gives an answer or the product's own error. MUTATIONS: how many a dialect."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from campaign.plugin import CampaignError
from campaign.plugin.output import to_plain
from campaign_thermal.dma import analysis as dma
from campaign_thermal.dma import view as dma_view
from campaign_thermal.dsc import analysis as dsc
from campaign_thermal.dsc import view as dsc_view
from campaign_thermal.readers import read_runs

from . import exports

DIALECTS = {
    "dsc": exports.dsc_dialects(exports.partly_cured(150)),
    "dma": exports.dma_dialects(exports.sweep(np.arange(60.0, 180, 2))),
}
TOKENS = [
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


def mutated(text, rng):
    lines = text.split("\n")
    for _ in range(rng.integers(1, 4)):
        # Half of the damage falls on the header, which is a small part of the file.
        at = rng.integers(min(len(lines), rng.choice([12, len(lines)])))
        span = slice(at, at + rng.choice([1, 3, 40, 1000]))
        token, kind = rng.choice(TOKENS), rng.integers(7)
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


def analysed(technique, path):
    runs = read_runs(path, technique)
    if technique == "dma":
        return dma_view, [dma.analyse(run) for run in runs]
    return dsc_view, [(dsc.analyse(run), None) for run in runs]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("technique", "vendor"), [(t, vendor) for t, vendors in DIALECTS.items() for vendor in vendors]
)
def test_an_answer_or_a_clear_error(technique, vendor):
    path, outcomes = Path("run.txt"), Counter()
    for seed in range(int(os.environ.get("MUTATIONS", 40))):
        path.write_bytes(mutated(DIALECTS[technique][vendor], np.random.default_rng(seed)))
        try:
            view, analyses = analysed(technique, path)
        except CampaignError as error:
            assert str(error).startswith("run.txt"), seed
            assert len(str(error)) < 600, seed
            outcomes["refused"] += 1
        else:
            assert json.loads(json.dumps(to_plain(view.as_json(analyses))))["results"], seed
            assert view.as_document(analyses).sections, seed
            outcomes["answered"] += 1
    print(technique, vendor, dict(outcomes))
    assert len(outcomes) == 2
