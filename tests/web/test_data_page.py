"""The Data page: a choice counts whichever button is pressed, and only a preview is stored."""

import csv
import inspect
import io

import openpyxl

from campaign import Campaign
from tests.lab import edit

IMPORT = {"do": "import"}


def upload(visitor, content, name="new.csv"):
    return visitor.send("/c/lab/data", "upload", {"table": [(name, content)]})


def can_import(page):
    return "do" in page.forms["import"].offered


def test_an_import_goes_through_its_preview(ana, ben, blends):
    unread = upload(ana, b"a,b,c,glass\n0.2,0.3,0.5,91\n0.6,0.2,0.2,122\n")
    assert not can_import(unread)
    preview = ana.send(unread, "import", {"read.glass": "tg"})
    assert ("new 2" in preview.text, blends.status().measured) == (True, 12)
    upload_of_ben = upload(ben, b"a,b,c,tg\n0.1,0.1,0.8,73\n", "other.csv")
    ben.send(upload_of_ben, "import", IMPORT)
    stale = ana.send(preview, "import", IMPORT)
    assert (stale.status, blends.status().measured) == (409, 13)
    assert "Imported: 2 new" in ana.send(stale, "import", IMPORT).text
    assert "new.csv" in blends.log()[-1].changes[0]


def test_each_question_has_its_button_and_is_asked_once(ana, blends):
    sheet = b"a (g),b (g),c (g),RH,DSC 1,DSC 2\n20,30,50,45,91,93\n60,20,20,50,did not cure,\n"
    page = ana.send(upload(ana, sheet), "import", {"read.DSC 1": "tg", "read.DSC 2": "tg"})
    page = ana.press(ana.press(page, "did not cure"), "RH")
    assert "Imported: 2 new" in ana.send(page, "import", IMPORT).text
    measured, failed = blends.logged().live[-2:]
    assert (measured.results["tg"].specimens, failed.status) == ([91, 93], "failed")
    assert "known 2" in upload(ana, sheet).text


def test_a_column_chosen_just_before_import_is_shown_and_then_stored(ana, blends):
    page = upload(ana, b"a,b,c,tg,by DMA\n0.2,0.3,0.5,91,104\n")
    again = ana.send(page, "import", {"read.by DMA": "tg"} | IMPORT)
    assert "Nothing is imported yet" in again.text
    assert ("new 20 30 50 104" in again.text, len(blends.logged().live)) == (True, 12)
    ana.send(again, "import", IMPORT)
    assert blends.logged().live[-1].values == {"tg": 104}


def test_a_button_in_a_note_takes_the_other_choices_with_it(ana, blends):
    page = upload(ana, b"a,b,c,tg,DMA,note\n0.2,0.3,0.5,91,104,\n0.6,0.2,0.2,,,did not cure\n")
    page.forms["import"].values["read.DMA"] = "tg"
    ana.send(ana.press(page, "did not cure"), "import", IMPORT)
    measured, failed = blends.logged().live[-2:]
    assert (measured.values, failed.status) == ({"tg": 104}, "failed")


def test_an_edit_of_the_campaign_file_calls_for_a_new_preview(ana, blends):
    page = upload(ana, b"a,b,c,tg\n0.2,0.3,0.5,91\n")
    edit(blends, "min_dose_g: 0.5", "min_dose_g: 0.4")
    assert "Nothing is imported yet" in ana.send(page, "import", IMPORT).text
    assert len(blends.logged().live) == 12


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(file)
    return file.getvalue()


def test_every_option_of_the_import_has_its_field(ana, blends):
    in_columns = [["name", "F1", "F2"], ["a", 0.2, 0.5], ["b", 0.3, 0.5], ["c", 0.5, 0]]
    in_columns += [["tg", 91, 125], ["scatter", 2, 3], ["when", "03/04/2024", "03/05/2024"]]
    content = workbook(old=[["a", "b", "c", "tg"], [1, 0, 0, 150]], new=in_columns)
    page = ana.send(upload(ana, content, "two.xlsx"), "import", {"sheet": "new"})
    options = inspect.signature(Campaign.import_table).parameters.keys()
    by_column = {"self", "path", "preview", "columns", "ignore"}
    assert options - by_column <= page.forms["import"].offered
    said = {"read.scatter": "tg_sd", "read.when": "measured_on", "read.F2": "-", "dates": "mdy"}
    assert "Imported: 1 new" in ana.send(ana.send(page, "import", said), "import", IMPORT).text
    run = blends.logged().live[-1]
    assert (run.label, run.results["tg"].sd, run.measured_on) == ("F1", 2, "2024-03-04")


def test_an_export_comes_back_as_known_and_a_conflict_needs_its_reason(ana, blends):
    assert "known 12" in upload(ana, ana.open("/c/lab/export.xlsx").content, "a.xlsx").text
    text = ana.open("/c/lab/export.csv").content.decode("utf-8-sig")
    changed = text.replace(next(csv.DictReader(io.StringIO(text)))["tg"], "77.7", 1).encode()
    conflict = upload(ana, changed)
    assert ("in conflict 1" in conflict.text, can_import(conflict)) == (True, False)
    ana.send(ana.send(conflict, "import", {"correct": "remeasured"}), "import", IMPORT)
    assert blends.logged().live[0].values == {"tg": 77.7}
