"""The DMA and DSC page: its commands run, and print what it shows."""

import shlex

from tests.manual import blocks

from .exports import DMA_HEADER, dsc_dialects, network, partly_cured, table, write


def test_the_page_shows_real_output(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "100")
    write(table(DMA_HEADER, network()), "a.txt")
    write(table(DMA_HEADER, network(noise=0.02, seed=1)), "b.txt")
    write(dsc_dialects(partly_cured())["TA Universal Analysis"], "c.txt")
    printed, compared = "", 0
    for language, _, text in blocks("instrument-files.md"):
        if language == "console":
            for line in text.splitlines():
                if line.startswith("$ "):
                    printed = cli(*shlex.split(line)[2:]).text
        elif language == "text":
            for line in text.replace("...\n", "").splitlines():
                assert " ".join(line.split()) in printed
            compared += 1
    assert compared
