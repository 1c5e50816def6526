"""What an analysis returns. It is a function from a dataclass of inputs to Findings.

`campaign.plugin.Analysis` declares it, and `campaign.plugin.Setting` describes each input. The
command and the page's form are made from those, and both call the function. `read_inputs` makes
the same inputs from text, for a Measurement that shares them.
"""

from campaign.analyses.findings import Answer, Findings, Step
from campaign.analyses.reading import Range, read_inputs

__all__ = ["Answer", "Findings", "Range", "Step", "read_inputs"]
