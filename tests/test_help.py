"""The help of `record`, which has the most options."""

from campaign.extensions import registry
from campaign.extensions.declarations import Measurement


def test_it_fits_a_screen_and_leads_to_every_option(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = cli("record", "--help").out.splitlines()
    assert len(lines) <= 40 and max(map(len, lines)) <= 80
    group = " ".join(lines[lines.index("From instrument files:") :])
    explained = cli("record", "--help-instruments").text
    for name, instrument in registry.loadable(Measurement).items():
        assert f"--{name} FILE" in group
        for option, text in instrument.options.items():
            assert f"--{option}" in group and f"--{option} VALUE {text}" in explained
