from tests.test_handover import USUAL, write


def test_a_run_is_handed_over_at_any_size(ana):
    write().add(USUAL, {"shear": 20})
    assert "Hand over" in ana.open("/c/lab/runs/1").text
    page = ana.open("/c/lab/runs/1/handover?batch_g=25000")
    assert "Batch card, side B" in page.text
    assert "5785.89" in page.text
    assert "cannot be weighed" in ana.open("/c/lab/runs/1/handover?batch_g=0").text
