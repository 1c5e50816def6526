"""The analysis `md-tg`: from scans of density against temperature to Tg."""

import json

from campaign.plugin.analyses import Answer, Findings, Step
from campaign.plugin.output import to_plain
from campaign_md.analysis.inputs import MdTgInputs
from campaign_md.analysis.report import as_document, as_json, interval_text
from campaign_md.analysis.results import analyze, pool_replicas


def analyze_md_tg(inputs: MdTgInputs) -> Findings:
    """Tg in K for each scan and set of replicas. Raises CampaignError if a file has no scan."""
    results = analyze(inputs.files, inputs.by, inputs.window)
    pooled = pool_replicas(results, inputs.replicas)
    values = as_json(results, pooled)
    answers = [
        Answer(
            f"Tg on {each.direction}",
            f"{found.tg_k:.0f} K",
            f"{each.name}: {interval_text(found)} K, as simulated",
        )
        for each in pooled or results
        if (found := each.transition).tg_k is not None
    ]
    onward = Step(
        "tg-cure", "If these are of several degrees of cure, join them to measured points."
    )
    return Findings(
        as_document(results, pooled, inputs.by),
        values,
        answers,
        saved=json.dumps(to_plain(values), indent=2) + "\n",
        next_steps=[onward] if answers[1:] else [],
    )
