"""Damaged input gives an answer or the product's own error. MUTATIONS sets how many a reader."""

import json
import os
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from benchmarks.kinetics_curves import Truth, gelling, tg_points, true_tg_c, write_all

from ..test_mutations import mutated

pytestmark = pytest.mark.filterwarnings("error")

VALUES = ["0", "-1", "1e-300", "1e-9", "0.4", "9", "999", "1e200", "1e999", "NaN", "null", "[]"]
WORDS = [*"0159,.-;/@( ", "", "e9", "h", "min", " at ", " to ", " in ", "K/min", "°C", "RT", "٣"]
SCHEDULE = "2 h at 40 °C, ramp 2 K/min to 100 °C; 90 min @ 212 F then cool to 20 in 1 h"


@pytest.fixture
def survives(cli, request):
    """`arguments(rng)` writes one damaged input and returns the command line that reads it."""

    def check(arguments):
        outcomes = Counter()
        for seed in range(int(os.environ.get("MUTATIONS", 15))):
            finished = cli("analyze", *arguments(np.random.default_rng(seed)), "--json", code=None)
            assert finished.code in (0, 2), (seed, finished.text)
            if finished.code:
                assert len(finished.text) < 600, seed
            else:
                assert "warnings" in finished.json, seed
            outcomes["refused" if finished.code else "answered"] += 1
        print(request.node.name, dict(outcomes))
        assert len(outcomes) == 2

    return check


def damaged(table, rng):
    Path("bad.csv").write_bytes(mutated(table.round(6).to_csv(index=False), rng))
    return "bad.csv"


def damaged_json(content, rng):
    text = json.dumps(content, indent=1)
    if rng.random() < 0.3:
        Path("bad.json").write_bytes(mutated(text, rng))
        return "bad.json"
    numbers = list(re.finditer(r"(?<= )-?\d[\d.e+-]*", text))
    for index in sorted(rng.choice(len(numbers), rng.integers(1, 3), replace=False))[::-1]:
        text = text[: numbers[index].start()] + rng.choice(VALUES) + text[numbers[index].end() :]
    Path("bad.json").write_text(text, encoding="utf-8")
    return "bad.json"


def test_conversion_tables(survives, tmp_path):
    ramps = {rate: Truth().ramp(rate, 0, 150, rows=50) for rate in (3, 6, 12)}
    others = write_all([ramps[3], ramps[6]], tmp_path)
    columns = {f"α {rate} K/min": ramp.Conversion for rate, ramp in ramps.items()}
    wide = pd.DataFrame({"Temperature (°C)": ramps[3].iloc[:, 1], **columns})
    layouts = [(ramps[12], others), (ramps[12].iloc[:, :3], others), (wide, [])]

    def arguments(rng):
        table, rest = layouts[rng.integers(len(layouts))]
        return "kinetics", damaged(table, rng), *rest, "--model", "nth-order"

    survives(arguments)


def test_rheometer_tables(survives, rng, model_file):
    table, model = gelling(rng, rad_s=(1, 10, 100), step_s=25), model_file()
    survives(lambda rng: ("gel", damaged(table, rng), "--model", model))


def test_tg_tables(survives, rng):
    table = tg_points(rng)
    survives(lambda rng: ("tg-cure", damaged(table, rng)))


def test_md_results(survives, rng, tmp_path):
    table = tg_points(rng)
    (measured,) = write_all([table[:6]], tmp_path)
    scans = [
        {"file": "scans.csv", "name": f"alpha={alpha}", "direction": "heating"}
        | {"tg_k": tg_k, "low": tg_k - 5, "high": tg_k + 5}
        for alpha, tg_k in zip(table.alpha[6:], table.tg_c[6:] + 273.15, strict=True)
    ]
    output = {"results": scans, "replicas": []}
    survives(lambda rng: ("tg-cure", measured, damaged_json(output, rng)))


def test_saved_gel_points(survives, model_file):
    sample = {"sample": "a", "criterion": "crossover", "time_s": 396.2, "alpha": 0.53}
    saved = {"format": 1, "kind": "gel-point", "samples": [sample, sample | {"alpha": 0.45}]}
    model = model_file()
    survives(lambda rng: ("cure-cycle", model, "--gel-point", damaged_json(saved, rng)))


def test_saved_models(survives, model_file):
    stall = {"temperature_c": 30, "alpha_c": 0.7, "steepness": 50}
    path = model_file(alpha0=0, temperature_range_c=[20, 140], stalls=[stall])
    model = json.loads(path.read_text(encoding="utf-8"))
    curve = {"kind": "tg-against-cure", "alpha": [0, 0.5, 1], "tg_c": [-56, true_tg_c(0.5), 89]}
    Path("tg.json").write_text(json.dumps(curve), encoding="utf-8")
    options = ("--schedule", "1 h at 60 °C", "--target-alpha", 0.9, "--max-temperature", 90)

    def arguments(rng):
        if rng.random() < 0.25:
            return "cure-cycle", path, "--tg-curve", damaged_json(curve, rng), *options
        return "cure-cycle", damaged_json(model, rng), "--tg-curve", "tg.json", *options

    survives(arguments)


def test_saved_model_free_tables(survives):
    model = {"kind": "cure-kinetics-model-free", "enthalpy_j_g": 138, "end_order": 1.5}
    model |= {"alpha": [0.01, 0.5, 0.9], "ea_kj_mol": [50, 60, 70], "log_a_per_s": [10, 15, 16]}
    options = ("--schedule", "1 h at 60 °C", "--target-alpha", 0.9, "--max-temperature", 90)
    survives(lambda rng: ("cure-cycle", damaged_json(model, rng), *options))


def test_schedules(survives, model_file):
    model = model_file()

    def arguments(rng):
        text = SCHEDULE
        for at in rng.integers(len(text), size=rng.integers(1, 3)):
            text = text[:at] + rng.choice(WORDS) + text[at + rng.integers(2) :]
        return "cure-cycle", model, f"--schedule={text}"

    survives(arguments)
