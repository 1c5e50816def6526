"""Run the amino-acid example in the tests' simulated lab, and draw the README's picture.

python -m benchmarks.readme_figure docs/progress.png
"""

import contextlib
import sys
import tempfile
from pathlib import Path

import numpy as np

from campaign.document import save_plot
from campaign.report.sections import report_document
from tests.lab import example, run_to_the_end

if __name__ == "__main__":
    picture = Path(sys.argv[1]).absolute()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        lab = run_to_the_end(example(), np.random.default_rng(0))
        save_plot(report_document(lab.report()).plots[0], picture)
