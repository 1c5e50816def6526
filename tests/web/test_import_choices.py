"""The import's choices on the page, and a new campaign from recipes in columns."""

from campaign import Campaign

SHEET = b"a (g),b (g),c (g),RH,DSC 1,DSC 2\n20,30,50,45,91,93\n60,20,20,50,did not cure,\n"


def upload(visitor, content):
    return visitor.send("/c/lab/data", "upload", {"table": [("new.csv", content)]})


def test_each_question_has_its_control_and_is_asked_once(ana, blends):
    page = ana.send(upload(ana, SHEET), "options", {"column.tg": "DSC 1; DSC 2"})
    assert [has["value"] for _, has in page.tags if "checked" in has] == ["DSC 1", "DSC 2"]
    page.forms["options"].values["column.tg"] = "DSC 1; DSC 2"  # this visitor keeps one tick
    page = ana.press(page, "did not cure")
    page.forms["options"].values["column.tg"] = "DSC 1; DSC 2"
    page = ana.press(page, "RH")
    assert "Imported: 2 new" in ana.send(page, "confirm", {"column.tg": "DSC 1; DSC 2"}).text
    measured, failed = blends.logged().live[-2:]
    assert (measured.results["tg"].specimens, failed.status) == ([91, 93], "failed")
    assert "known 2" in upload(ana, SHEET).text


def test_a_column_chosen_just_before_import_is_applied(ana, blends):
    page = upload(ana, b"a,b,c,tg,by DMA\n0.2,0.3,0.5,91,104\n")
    again = ana.send(page, "confirm", {"column.tg": "by DMA", "do": "preview"})
    assert ("'by DMA' as tg" in again.text, len(blends.logged().live)) == (True, 12)
    ana.send(upload(ana, b"a,b,c,tg,DMA\n0.2,0.3,0.5,91,104\n"), "confirm", {"column.tg": "DMA"})
    assert blends.logged().live[-1].values == {"tg": 104}


def test_a_campaign_from_recipes_in_columns(ana):
    lines = [
        "Material,Unit,F1,F2,F3",
        "Resin,g,100,100,100",
        "IPDA,g,23,21,25",
        "Humidity,,40,45,50",
        "Lap shear 1,MPa,20,18,22",
        "Lap shear 2,MPa,21,19,23",
    ]
    columns = ana.send("/new", "sheet", {"table": [("old.csv", "\n".join(lines).encode())]})
    form = ana.send(columns, "roles", {"role.3": "unused"})
    assert (
        "Imported: 3 new" in ana.send(ana.send(form, "campaign", {"name": "old"}), "confirm").text
    )
    run = Campaign.open("old").logged().live[1]
    assert (run.label, run.weigh_g) == ("F2", {"Resin": 100, "IPDA": 21})
    assert run.results["Lap shear"].specimens == [18, 19]
