"""A refusal on the page names the form's own fields, and offers buttons for what is known.

The visitor checks every page that any test opens for an option spelt as a flag.
"""

import pytest

from campaign.errors import CampaignError
from campaign.remedies import IN_CAMPAIGN_FILE, Field, Message, Remedy
from campaign.web.services.shared import SharedCampaign

BENCH = "/c/epoxy_adhesive/"


@pytest.fixture
def refusing(monkeypatch, adhesive):
    """Have `next` refuse with a hint until it is given a strategy. Returns what it was asked."""

    def refuse_with(*hint, field=""):
        asked, real = [], SharedCampaign.next

        def next_runs(lab, *count, **options):
            asked.append((*count, options.get("strategy")))
            if options.get("strategy") or options.get("repeat"):
                return real(lab, *count, **options)
            raise CampaignError("It cannot be done.", Message(*hint), field=field)

        monkeypatch.setattr(SharedCampaign, "next", next_runs)
        return asked

    return refuse_with


def test_a_known_answer_is_a_button_that_keeps_what_was_typed(ana, refusing):
    asked = refusing(Remedy("strategy", "random"), ".", field="count")
    page = ana.send(BENCH, "next", {"count": "3"})
    assert page.invalid == ["count"]
    assert "3 new runs" in ana.press(page, "Set “Strategy” to “covering the space”").text
    assert asked == [(3, None), (3, "random")]


def test_enter_presses_no_remedy(ana, refusing):
    refusing(Remedy("strategy", "random"))
    page = ana.send(BENCH, "next")
    assert "name" not in next(has for tag, has in page.tags if tag == "button")


@pytest.mark.parametrize(
    ("piece", "words"),
    [
        (Field("count"), "“ How many ”"),
        (Remedy("count", example="4"), "fill in “ How many ” (such as 4)"),
        (Remedy("strategy", example="NAME"), "set “ Strategy ”"),
        (Remedy("strategy", leave_out=True), "clear “Strategy”"),
        (Remedy("workers", "2"), "use the command line, with its option “workers”"),
        (Remedy(command="log"), "see History"),
        (Remedy(value="<b>", command="merge"), "open a terminal and run: campaign merge '<b>'"),
        (IN_CAMPAIGN_FILE, "under Setup"),
    ],
)
def test_the_page_has_its_own_words(ana, refusing, piece, words):
    refusing("<i>Now</i> ", piece)
    assert f"It cannot be done. <i>Now</i> {words}" in ana.send(BENCH, "next").text


def test_undoing_from_a_refusal_keeps_what_was_typed(ana, adhesive):
    adhesive.record(1, {"tg": 100})
    adhesive.discard(1, "spilt")
    page = ana.send(BENCH + "runs/1", "record", {"result0.shear": "21.4"})
    page = ana.press(page, f"undo revision {adhesive.log()[-1].rev}")
    assert adhesive.logged().experiments[1].values == {"tg": 100}
    ana.send(page, "record")
    assert adhesive.logged().experiments[1].values == {"tg": 100, "shear": 21.4}


def test_a_repeat_is_queued_by_its_button(ana, refusing, adhesive):
    adhesive.record(1, {"tg": 100})
    refusing(Remedy("repeat", "1", command="next"))
    ana.press(ana.send(BENCH, "next"), "Queue a repeat of run 1")
    assert adhesive.logged().experiments[3].repeat_of == 1


def test_a_plain_string_is_shown_as_it_is(ana, refusing):
    refusing("Ask <b>again</b>.")
    page = ana.send(BENCH, "next")
    assert (page.status, page.invalid) == (422, [])
    assert "It cannot be done. Ask <b>again</b>." in page.text


@pytest.mark.parametrize(
    ("page", "form", "field", "typed"),
    [
        ("", "next", "count", "9999"),
        ("", "next", "input.cure_c", "900"),
        ("idea", "idea", "input.cure_c", "hot"),
        ("idea", "idea", "input.cure_c", ""),
        ("idea", "idea", "input.novolac", "some"),
        ("idea", "idea", "input.hardener_index", "-1"),
        ("idea", "idea", "input.DGEBA", "500"),
        ("idea", "idea", "label", "long name " * 50),
    ],
)
def test_a_refusal_marks_the_field_that_the_error_names(ana, adhesive, page, form, field, typed):
    assert ana.send(BENCH + page, form, {field: typed}).invalid == [field]
