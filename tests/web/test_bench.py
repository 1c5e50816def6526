"""The day at the bench, through forms alone."""

import html
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from threading import Event

import pytest

from campaign import Campaign
from campaign.web import submissions
from campaign.web.pictures import qr_code
from campaign.web.services.shared import SharedCampaign
from tests.lab import edit, example, write
from tests.web.visitor import PNG, Visitor

BENCH, RUN = "/c/epoxy_adhesive/", "/c/epoxy_adhesive/runs/1"
PAGES = [
    "runs",
    "compare",
    "sheets",
    "idea",
    "report",
    "what-if",
    "recommendation",
    "data",
    "history",
    "setup",
]


def first(lab):
    return lab.state().experiments[1]


@pytest.mark.parametrize("name", ["epoxy_adhesive", "polyurethane", "amino_acids"])
def test_every_page_of_a_new_campaign_opens_and_writes_nothing(ana, name):
    assert "No campaign here yet" in ana.open("/").text
    assert "Nothing is waiting" in ana.send("/new", "example", {"example": name}).text
    assert [ana.open(f"/c/{name}/{page}").status for page in PAGES] == [200] * len(PAGES)
    assert [path.name for path in Path("campaigns").iterdir()] == [f"{name}.yaml"]


def test_a_campaign_with_nothing_to_weigh(ana):
    lab = write(
        "space: {variables: {mode: [hot, cold], rh: {min: 0, max: 100, observed: true}}}\n"
        "outcomes: [y]\ngoal: {y: max}",
        "é #1 50%",
    )
    bench = next(link for link in ana.open("/").links if link.startswith("/c/"))
    run = ana.send(bench + "idea", "idea", {"input.mode": "cold"})
    ana.send(run, "record", {"actual.rh": "55", "result0.y": "3"})
    assert lab.state().inputs(first(lab)) == {"mode": "cold", "rh": 55}
    assert [ana.open(bench + page).status for page in PAGES] == [200] * len(PAGES)


def test_the_name_is_asked_once_and_kept_in_the_ledger(ana, adhesive):
    nameless = ana.send(RUN, "record", {"who": " ", "result0.tg": "96"})
    assert (nameless.invalid, nameless.forms["record"].values["result0.tg"]) == (["who"], "96")
    assert "who" not in ana.send(nameless, "record", {"who": "Zoë 李"}).forms["record"].offered
    ana.send(RUN, "record", {"note": "clear"})
    ana.send("/name", "name", {"who": "Ben"})
    ana.send(RUN, "record", {"note": "hard"})
    assert [each.by for each in adhesive.log()[1:]] == ["Zoë 李", "Zoë 李", "Ben"]


def test_runs_can_be_held_repeated_or_ones_own(ana, adhesive):
    refused = ana.send(BENCH, "next", {"input.cure_c": "500"})
    assert refused.invalid == ["input.cure_c"]
    ana.send(refused, "next", {"count": 2, "input.cure_c": "120", "input.DGEBA": "70"})
    ana.send(RUN, "repeat")
    shares = {"input.DGEBA": "80", "input.novolac": "0", "input.diluent": "0", "label": "control"}
    refused = ana.send(BENCH + "idea", "idea", shares)
    assert refused.invalid == ["input.DGEBA"]
    assert "Run 6 (control) is waiting" in ana.send(refused, "idea", {"input.DGEBA": "100"}).text
    runs = adhesive.state().experiments
    assert [runs[id].inputs["cure_c"] for id in (3, 4)] == [120, 120]
    assert runs[3].inputs["DGEBA"] == pytest.approx(0.7, abs=0.002)
    assert (runs[5].repeat_of, runs[6].inputs["DGEBA"]) == (1, 1)


def test_weighed_grams_give_the_true_index_before_and_after_saving(ana, adhesive):
    planned = adhesive.state().recipe(first(adhesive))
    amines = {f"grams.{n}": 1.2 * planned.grams[n] for n in ("IPDA", "D-230") if planned.grams[n]}
    index = f"index {1.2 * planned.index:.3f}"
    query = "&".join(f"{name}={grams}" for name, grams in amines.items())
    assert index in ana.open(f"{RUN}/weighing?{query}").text
    assert not first(adhesive).weighed_g
    saved = ana.send(RUN, "record", amines | {"actual.cure_c": "93"})
    assert index in saved.text
    assert "planned" in saved.text
    assert first(adhesive).actual == {"cure_c": 93}


def test_a_material_that_is_not_on_the_sheet_can_be_weighed_in(ana, adhesive):
    planned = first(adhesive).inputs["accelerator"]
    (other,) = {"DMP-30", "2E4MI"} - {planned}
    ana.send(RUN, "record", {f"grams.{planned}": "0", f"grams.{other}": "0.4"})
    assert first(adhesive).inputs["accelerator"] == other


def test_results_of_every_kind(ana):
    lab = write(
        "space: {kind: mixture, components: [a, b]}\ngoal: {tg: max}\n"
        "outcomes: {tg: {}, gel: {unit: min}, tack: {levels: [wet, dry]}, shear: {}}"
    )
    lab.next()
    typed = {"result0.tg": "130,5", "result1.tg": "131; 132", "result0.tack": "dry"}
    typed |= {"kind.gel": ">", "result0.gel": "240", "kind.shear": "unmeasurable"}
    ana.send("/c/lab/runs/1", "record", typed | {"attach": [("cup.png", PNG)], "note": "a\r\nb"})
    run = first(lab)
    assert run.results["tg"].specimens == [130.5, 131, 132]
    assert [run.values[n] for n in ("gel", "tack", "shear")] == [">240", "dry", "unmeasurable"]
    assert (Path(run.attachments[0]).read_bytes(), run.notes) == (PNG, ["a\nb"])


def test_an_error_is_at_its_field_and_keeps_what_was_typed(ana, adhesive):
    typed = {"result0.shear": "21.4", "result1.tg": "960", "grams.silica": "10.02", "note": "hazy"}
    page = ana.send(RUN, "record", typed)
    assert (page.status, page.invalid) == (422, ["result1.tg"])
    assert "Did you mean 96?" in page.text
    assert typed.items() <= page.forms["record"].values.items()
    assert len(adhesive.log()) == 1


def test_fail_discard_and_undo(ana, adhesive):
    ana.send(RUN, "record", {"result0.tg": "69"})
    ana.send(RUN, "record", {"result0.tg": "96"})
    ana.send(BENCH + "runs/2", "record", {"failed": "foamed"})
    assert ana.send(RUN, "discard").invalid == ["reason"]
    ana.send(RUN, "discard", {"reason": "dropped"})
    assert [run.status for run in adhesive.state().experiments.values()] == ["discarded", "failed"]
    ana.send(BENCH + "history", "undo", {"rev": adhesive.log()[-1].rev})
    assert first(adhesive).status == "measured"
    assert "builds on it" in ana.send(BENCH + "history", "undo", {"rev": 2}).text


def test_a_form_sent_twice_counts_once(ana, adhesive):
    ana.send(RUN, "record", {"result0.tg": "96"})
    run, bench = ana.open(RUN), ana.open(BENCH)
    sends = [(run, "record", {"result1.tg": "97"}), (bench, "next", {})] * 3
    with ThreadPoolExecutor(6) as pool:
        assert {page.status for page in pool.map(lambda each: ana.send(*each), sends)} == {200}
    assert first(adhesive).results["tg"].specimens == [96, 97]
    assert len(adhesive.state().experiments) == 3


def test_a_form_sent_again_after_a_restart_counts_once(ana, start, adhesive):
    ana.send(page := ana.open(RUN), "repeat")
    assert Visitor(start()).send(page, "repeat").status == 409
    assert len(adhesive.state().experiments) == 3


def test_a_stale_form_is_told_what_changed(ana, ben, adhesive):
    run, other, bench = ben.open(RUN), ben.open(BENCH + "runs/2"), ben.open(BENCH)
    ana.send(RUN, "record", {"result0.tg": "96"})
    ana.send(BENCH, "next")
    stale = ben.send(run, "discard", {"reason": "spilt"})
    assert (stale.status, "Ana: run 1: Tg = 96" in stale.text) == (409, True)
    assert first(adhesive).values == {"tg": 96}
    ben.send(stale, "discard")
    assert first(adhesive).status == "discarded"
    assert ben.send(other, "discard").status == 200
    assert "Ana: run 3: suggested" in ben.send(bench, "next").text


def test_ten_people_and_a_terminal_lose_nothing(link, adhesive):
    def work(name):
        visitor = Visitor(link, name)
        for i in range(2):
            if name == "terminal":
                Campaign.open(adhesive.path, user=name).record(1, note=f"{name} {i}")
            else:
                assert visitor.send(RUN, "record", {"note": f"{name} {i}"}).status == 200

    names = ["terminal", *(f"person {i}" for i in range(10))]
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(work, names))
    assert sorted((each.by, each.changes[0]) for each in adhesive.log()[1:]) == sorted(
        (name, f"run 1: note: {name} {i}") for name in names for i in range(2)
    )


def test_long_work_shows_progress_and_blocks_nobody(ana, ben, adhesive, monkeypatch):
    may_end, plan = Event(), SharedCampaign._plan
    monkeypatch.setattr(submissions, "PATIENCE_S", 0.01)
    monkeypatch.setattr(SharedCampaign, "_plan", lambda *a: may_end.wait(60) and plan(*a))
    form = ana.open(BENCH).forms["next"]
    url = ana.request("POST", form.action, *ana.encoded(form, {})).headers["Location"]
    assert "Choosing the next runs" in ana.request("GET", url).text
    assert "is saved" in ben.send(RUN, "record", {"result0.tg": "96"}).text
    may_end.set()
    assert "1 new run to make" in ana.open(url).text


def test_a_broken_file_hides_no_other_campaign_and_loses_no_result(ana, adhesive):
    edit(example("polyurethane"), "space:", "space: [")
    edit(adhesive, "eew: 187", "eew: much")
    assert "polyurethane.yaml, line" in (home := ana.open("/")).text
    assert RUN in home.links
    assert "Using the settings last logged" in ana.send(RUN, "record", {"result0.tg": "96"}).text
    assert adhesive.logged().experiments[1].values == {"tg": 96}


def test_labels_carry_a_qr_code_of_the_run_without_the_token(ana, adhesive):
    images = [has["src"] for tag, has in ana.open(BENCH + "sheets").tags if tag == "img"]
    assert set(images[1:]) == {qr_code(f"http://{ana.address}{BENCH}runs/{id}") for id in (1, 2)}
    resized = ana.open(BENCH + "sheets?id=1&batch_g=200&what=labels").content.decode()
    assert qr_code(f"http://{ana.address}{RUN}?batch_g=200") in html.unescape(resized)


def listed(page):
    return [int(has["value"]) for _, has in page.tags if has.get("name") == "id"]


def test_runs_are_sorted_filtered_and_compared(ana, blends):
    tg = {run.id: run.values["tg"] for run in blends.state().own_measured()}
    assert listed(ana.open("/c/lab/runs")) == sorted(tg, reverse=True)
    blends.record(3, note="Cloudy")
    blends.next(strategy="random")
    assert listed(ana.open("/c/lab/runs?sort=tg&order=up")) == [*sorted(tg, key=tg.get), 13]
    hot = ana.send("/c/lab/runs", "filter", {"low": "100"})
    assert set(listed(hot)) == {id for id in tg if tg[id] >= 100}
    assert listed(ana.send("/c/lab/runs", "filter", {"words": "cloudy"})) == [3]
    assert listed(ana.send("/c/lab/runs", "filter", {"status": "waiting"})) == [13]
    assert ana.send("/c/lab/runs", "filter", {"low": "warm"}).invalid == ["low"]
    assert f"Tg (°C) {tg[3]:g} {tg[5]:g}" in ana.open("/c/lab/compare?id=3&id=5").text


def test_what_if_agrees_with_predict_and_follows_the_ledger(ana, blends):
    def expected():
        answer = blends.predict({"a": 0.5, "b": 0.5})
        return "{mean:.1f} {low:.1f} to {high:.1f}".format(**answer.predicted["tg"])

    typed = {"input.a": "50", "input.b": "50", "input.c": "0"}
    page = ana.send("/c/lab/what-if", "what-if", typed)
    assert (before := expected()) in page.text
    assert "Cost 6 per kg" in page.text
    blends.add({"a": 0.5, "b": 0.5}, {"tg": 127})
    assert before != expected() in ana.send(page, "what-if").text
    assert ana.send(page, "what-if", {"input.c": "30"}).invalid == ["input.a"]


def test_the_bench_lists_what_is_still_to_measure(ana, adhesive):
    adhesive.record(1, {"tg": 96})
    assert "Still to measure: shear" in ana.open(BENCH).text
    assert listed(ana.open(BENCH + "runs?status=incomplete")) == [1]
