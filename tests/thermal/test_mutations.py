"""A damaged export gives an answer or the product's own error. MUTATIONS: how many a dialect."""

import json
import os
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

from benchmarks.fault_damage import damage_lines as mutated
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
