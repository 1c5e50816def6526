"""Rewording the core's messages, so that they name the page's controls and not options."""

import os
import re

from flask import request

from campaign.errors import CampaignError
from campaign.web.site import site

PHRASES = {
    r"For one more specimen, add --add\.": "For one more specimen, choose “further specimens”.",
    r"--add and --correct exclude each other": "It is further specimens or a correction, not both",
    r"(add|with) --correct REASON": "give a reason for the correction",
    r"again give a reason": "again and give a reason",
    r"record each other test with --unmeasurable OUTCOME": "mark each other test as unmeasurable",
    r"ask again with --more": "ask again",
    r"leave out --correct": "leave the reason for a correction empty",
    r"add --reason TEXT": "give a reason",
    r"Add --.+ VALUE or --failed REASON\.": "Fill something in first.",
    r"add --batch-g GRAMS": "change the batch size first",
    r"Record it with --actual \S+=VALUE": "Record it on the run's page",
    r"(Use|in|with) --note": r"\1 a note",
    r"(run: |: )campaign undo --rev (\d+)": r": undo revision \2 under History",
    r"first : undo": "first undo",
    r"See 'campaign log'": "See History",
    r": next --repeat \d+": ", queue a repeat.",
    r" \(next --repeat \d+\)": "",
    r"and run next again": "and ask for a new one",
    r"ask for --strategy random": "ask for a random run",
    r"with --strategy or --goal": "with a strategy or a goal of its own",
    r"For example: --goal \S+": "Choose an outcome and an aim.",
    r"(add|give)? ?--ids ours": " set the id column to “this campaign's run numbers”",
    r"(add|give)? ?--ids labels": " set the id column to “our own sample names”",
    r"(add|give)? ?--ids ignore": " set the id column to “nothing: ignore it”",
    r"(add )?--alike same": "set look-alike rows to “that run”",
    r"(add )?--alike new": "set look-alike rows to “a new run”",
    r": --amounts grams, phr, percent or shares": ", under “The amounts are”",
    r"give --amounts": "say what the amounts are",
    r" \(when importing, --column .+=HEADER does that\)": ", or choose it under “Columns”",
    r"widen plausible: in the campaign file": "widen its plausible range under Setup",
    r"(widen them|a range|raise batch_g|add a phase|Add goal:) (in|to) the campaign file": (
        r"\1 under Setup"
    ),
    r"--save keeps it": "“Download the fitted model” keeps it",
    r"Add (\S+)=VALUE": r"Fill in \1",
    r";? --json has all\.": "",
    r"`campaign analyze (\S+) --plot`": r"the \1 analysis",
}
OPTION = re.compile(r"(?<![\w-])--([a-z][\w-]*)")


def without_paths(text: str) -> str:
    """Drop the server's folders from any path in a text, leaving the file's own name."""
    if os.sep not in text:
        return text
    uploads = re.escape(str(site().uploads.root))
    text = re.sub(rf"{uploads}[/\\]\w+[/\\]", "", text)
    return text.replace(f"{site().workspace.folder}{os.sep}", "")


def worded(text: str) -> str:
    """Reword a message for the page, by the patterns of `PHRASES`."""
    for pattern, words in PHRASES.items():
        text = re.sub(pattern, words, text)
    # An analysis's form has a field for each of its options.
    return without_paths(OPTION.sub(r"“\1”", text) if request.blueprint == "analyses" else text)


def error_text(error: CampaignError) -> str:
    """Write a refusal's place, cause and hint as one text for the page."""
    place = f"{error.place}: " if error.place and not str(error.place).startswith("--") else ""
    return worded(f"{place}{error.cause} ") + OPTION.sub(r"“\1”", worded(error.hint))
