"""The list of runs, comparing some with a control, and the history. All results are simulated."""

import re
from urllib.parse import urlencode

import pytest
from scipy import stats

from tests.lab import write, write_csv

RUNS = "/c/lab/runs"
ONE_SETTING = """
space: {variables: {x: {min: 0, max: 200}}}
outcomes: {y: {scale: linear}}
goal: {y: max}
"""


def sent(page):
    """What the list's form would send, with every tick."""
    ticks = [("id", has["value"]) for _, has in page.tags if "checked" in has]
    return [*ticks, *(pair for pair in page.forms["filter"].values.items() if pair[0] != "id")]


def pressed(ana, page, path=RUNS, /, **changes):
    return ana.open(f"{path}?{urlencode([*changes.items(), *sent(page)])}")


def ticks(page):
    return sorted(int(value) for name, value in sent(page) if name == "id")


def differences(page):
    return [
        (float(size.replace("−", "-")), float(width))
        for size, width in re.findall(r"([+−][\d.]+) ± ([\d.]+)", page.text)
    ]


@pytest.fixture
def many():
    lab = write(ONE_SETTING)
    lab.import_table(write_csv("old.csv", ["x", "y"], [[i, 10 + i] for i in range(1, 121)]))
    return lab


def test_ticks_outlast_a_filter_another_order_and_another_page(ana, many):
    page = ana.open(f"{RUNS}?id=1&id=118")
    for change in ({"low": "100"}, {"remedy": "sort=y&order=up"}, {"low": "", "page": "2"}):
        page = pressed(ana, page, **change)
        assert ticks(page) == [1, 118]
    assert f"{RUNS}/51" in page.links
    compared = pressed(ana, page, "/c/lab/compare")
    assert "11 128 +117" in compared.text
    assert ticks(ana.open(next(link for link in compared.links if "runs?" in link))) == [1, 118]


def test_a_difference_has_welchs_interval_from_the_specimens(ana):
    lab, specimens = write(ONE_SETTING), [[20.1, 21.3, 20.6], [24.9, 23.2, 24.1, 25.5], [20, 22.1]]
    for x, values in enumerate(specimens):
        lab.add({"x": x}, {"y": values})
    page = ana.open("/c/lab/compare?id=3&id=2&id=1")
    for shown, values in zip(differences(page), specimens[1:], strict=True):
        low, high = stats.ttest_ind(values, specimens[0], equal_var=False).confidence_interval()
        assert shown == pytest.approx(((low + high) / 2, (high - low) / 2), abs=0.01)
    assert [tag for tag, _ in page.tags].count("strong") == 1
    against_2 = ana.open(next(link for link in page.links if "control=2" in link))
    assert differences(against_2)[0][0] == -differences(page)[0][0]


def test_repeats_give_the_scatter_of_single_results_and_without_them_none_is_claimed(ana):
    lab = write(ONE_SETTING)
    for x, y in [(1, 20.5), (2, 26.5)]:
        lab.add({"x": x}, {"y": y})
    page = ana.open("/c/lab/compare?id=1&id=2")
    assert (differences(page), "may be no more than scatter" in page.text) == ([], True)
    for y in (30, 31, 32):
        lab.add({"x": 3}, {"y": y})
    # The repeats' SD is 1, and t is 4.303 with two degrees of freedom.
    assert differences(ana.open("/c/lab/compare?id=1&id=2")) == [(6, round(4.303 * 2**0.5, 1))]


def test_the_history_shows_a_large_save_whole_and_links_to_its_run(ana):
    names = ["y", *(f"test{i}" for i in range(8))]
    lab = write(ONE_SETTING.replace("{y: {scale: linear}}", f"[{', '.join(names)}]"))
    lab.add({"x": 1}, {name: 100 + i for i, name in enumerate(names)})
    page = ana.open("/c/lab/history")
    assert all(f"= {100 + i}" in page.text for i in range(9))
    assert f"{RUNS}/1" in page.links


def test_every_run_of_an_import_is_a_click_away_in_the_history(ana, many):
    page = ana.open("/c/lab/history")
    whole = ana.open(next(link for link in page.links if "history/" in link))
    assert {f"{RUNS}/{id}" for id in range(1, 121)} <= set(whole.links)
    assert ana.open("/c/lab/history/99").status == 404
