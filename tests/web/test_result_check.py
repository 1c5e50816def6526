"""Questions about a result, on the bench page. The curves are simulated."""

from tests.lab import write
from tests.thermal import exports

RUN = "/c/lab/runs/1"


def sweeps(*tgs_c):
    texts = (exports.dma_dialects(exports.sweep(tg_c=tg_c))["plain table"] for tg_c in tgs_c)
    return [(f"{i}.csv", text.encode()) for i, text in enumerate(texts)]


def specimens(lab):
    return [round(each) for each in lab.state().find(1).results["tg"].specimens]


def test_specimens_that_disagree_are_saved_only_by_the_button(ana):
    (lab := write()).next()
    page = ana.send(RUN, "record", {"result0.tg": "121", "result1.tg": "12.2"})
    assert (page.invalid, "12.2 be 122" in page.text) == (["result0.tg"], True)
    assert ana.send(page, "record").status == 422
    assert not lab.state().measured()
    ana.press(page, "as it is")
    assert specimens(lab) == [121, 12]


def test_uploaded_specimens_are_asked_about_and_mended_singly(ana):
    (lab := write()).next()
    preview = ana.send(RUN, "instrument", {"measurement": "dma", "files": sweeps(100, 125)})
    ana.press(ana.send(preview, "accept"), "as it is")
    assert specimens(lab) == [100, 125]
    preview = ana.send(RUN, "instrument", {"measurement": "dma", "files": sweeps(103)})
    ana.send(RUN, "record", {"result1.tg": ""})
    ana.send(preview, "accept")
    assert specimens(lab) == [100, 103]
    preview = ana.send(RUN, "instrument", {"measurement": "dma", "files": sweeps(110)})
    ana.send(preview, "accept", {"remedy": "replace=yes"})
    assert specimens(lab) == [110]


def test_a_link_names_a_run_by_its_id_whatever_the_labels(ana):
    lab = write()
    lab.add({"a": 1}, label="2")
    lab.add({"b": 1}, label="1")
    assert "Run 2, 1" in ana.open("/c/lab/sheets?id=2").text
    ana.send(RUN, "record", {"result0.tg": "121"})
    assert specimens(lab) == [121]


def test_a_box_is_read_as_a_command_reads_it(ana):
    (lab := write()).next(2)
    assert "not written alike" in ana.send(RUN, "record", {"result0.tg": "250; 252 °F"}).text
    ana.send(RUN, "record", {"kind.tg": ">", "result0.tg": "120 (broke; early), 125"})
    assert lab.state().find(1).results["tg"].specimen_texts == [">120", ">125"]
