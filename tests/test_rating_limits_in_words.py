"""How a limit on a rating is worded."""

import pytest

from tests.lab import write


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ("{min: dry}", "dry"),
        ("{max: wet}", "wet"),
        ("{min: tacky}", "at least tacky"),
        ("{max: tacky}", "at most tacky"),
        ("{min: tacky, max: dry}", "tacky to dry"),
    ],
)
def test_a_limit_that_accepts_one_level_is_that_level(limit, words):
    lab = write(
        "space: {kind: mixture, components: [a, b]}\n"
        f"outcomes: {{film: {{levels: [wet, tacky, dry]}}}}\ngoal: {{film: {limit}}}\n"
    )
    settings = lab.state().settings
    assert settings.describe_goal(settings.main_goal) == f"film {words}"
