from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from campaign.plugin import CampaignError
from campaign_thermal.read_options import ReadOptions
from campaign_thermal.readers import read_run, read_runs
from campaign_thermal.readers.signals import recognise, unit_key
from campaign_thermal.segments import find_segments

from . import exports
from .exports import DMA_HEADER, DSC_HEADER, table, write

ROWS = exports.partly_cured(300)
SWEEP = exports.sweep()
DSC, DMA = exports.dsc_dialects(ROWS), exports.dma_dialects(SWEEP)


def workbook(sheets):
    def cell(text):
        try:
            return float(text)
        except ValueError:
            return text

    with xlsxwriter.Workbook("run.xlsx") as book:
        for name, text in sheets.items():
            sheet = book.add_worksheet(name)
            for number, line in enumerate(text.split("\n")):
                sheet.write_row(number, 0, map(cell, line.split("\t")))
    return Path("run.xlsx")


def assert_is_the_run(run):
    sign = np.sign(run.heat_flow_w_g[0] * ROWS[0, 2])
    assert np.c_[run.time_s, run.temperature_c] == pytest.approx(ROWS[:, :2], abs=1e-3)
    assert sign * run.heat_flow_w_g == pytest.approx(ROWS[:, 2] / 10, abs=1e-6)


@pytest.mark.parametrize("vendor", DSC)
def test_dsc_dialects(vendor):
    run = read_run(write(DSC[vendor], encoding="cp1252"), "dsc")
    assert (run.vendor, run.mass_mg) == (vendor, 10)
    stated = {"TA Universal Analysis": "up", "TA TRIOS": "down", "NETZSCH Proteus": "down"}
    assert run.exotherm == stated.get(vendor)
    assert_is_the_run(run)


@pytest.mark.parametrize("vendor", DMA)
def test_dma_dialects(vendor):
    run = read_run(write(DMA[vendor]), "dma")
    assert run.vendor == vendor
    signals = run.time_s, run.temperature_c, run.frequency_hz, run.storage_pa, run.loss_pa
    assert np.c_[*signals, run.tan_delta] == pytest.approx(SWEEP * [60, 1, 1, 1e6, 1e6, 1])


@pytest.mark.parametrize("vendor", ["TA Universal Analysis", "TA TRIOS", "PerkinElmer Pyris"])
def test_saved_again_from_excel(vendor):
    assert_is_the_run(read_run(workbook({"Notes": "Read me", "Data": DSC[vendor]}), "dsc"))


def test_each_sheet_is_a_run_with_its_own_mass():
    sheets = {f"s{mg}": table(DSC_HEADER, ROWS, "\t", above=[f"Mass\t{mg} mg"]) for mg in (5, 8)}
    path = workbook(sheets)
    assert [(run.name, run.mass_mg) for run in read_runs(path, "dsc")] == [("s5", 5), ("s8", 8)]
    assert read_run(path, "dsc", ReadOptions(sheet="S8")).mass_mg == 8
    with pytest.raises(CampaignError, match="--sheet"):
        read_run(path, "dsc")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("lines_above", [8, 11])
def test_semicolons_decimal_commas_and_blank_rows(encoding, lines_above):
    above = [f"Note {number};1,5;2" for number in range(lines_above)]
    header = ("HeatFlow (mW)", "Time (s)", "Temperature (°C)")
    text = table(header, ROWS[:, [2, 0, 1]], ";", ",", above) + ";;\n" * 4000
    path = write(text.replace("\n", "\r\n"), encoding=encoding)
    assert_is_the_run(read_run(path, "dsc", ReadOptions(mass_mg=10)))


@pytest.mark.parametrize(
    "text",
    [
        table(("t [h]", "T [K]", "Q [W]"), (ROWS + np.array([0, 273.15, 0])) / [3600, 1, 1e3]),
        table(("time_s", "temp_c", "heat_flow_w_g"), ROWS / [1, 1, 10]),
        table([name.upper() for name in DSC_HEADER], ROWS, "\t"),
        table(DSC_HEADER, ROWS, "   "),
        table(DSC_HEADER, ROWS[::-1]),
        table(("s", "°C", "mW"), ROWS, above=["Zeit,Temperatur,Signal"]),
        table(("s", "-", "-"), ROWS, above=[",".join(DSC_HEADER)]),
        table(DSC_HEADER, ROWS[:100]) + "\n" + table(DSC_HEADER, ROWS[100:]) + "1500,210,NaN\n",
        table(DSC_HEADER, ROWS) + "\nMean,80,-2.1\nMax,200,0\n",
        ",".join(DSC_HEADER) + "".join(f"\n{t} s,{c},{q}" for t, c, q in ROWS) + "\n",
        "Time,Temp C,DSC mW\n"
        + "".join(f"0:{t // 60:02.0f}:{t % 60:07.4f},{c},{q}\n" for t, c, q in ROWS),
    ],
    ids=[
        *("units", "snake", "upper", "blanks", "reversed", "german", "unit row", "pages"),
        *("summary", "unit in cells", "clock"),
    ],
)
def test_other_ways_to_write_a_table(text):
    assert_is_the_run(read_run(write(text), "dsc", ReadOptions(mass_mg=10)))


@pytest.mark.parametrize(
    ("header", "signal", "unit"),
    [
        ("t [s]", "time", "s"),
        ("Ts [Â°C]", "temperature", "c"),
        ("T", "temperature", ""),
        ("Heat Flow Endo Up (mW)", "heat_flow", "mw"),
        ("Heat flow / W g-1", "heat_flow", "w/g"),
        ("G″ in kPa", "loss", "kpa"),
        ("tan δ [-]", "tan_delta", ""),
        ("Angular frequency [1/s]", "frequency", "rad/s"),
        ("Eta* [MPas]", "viscosity", "megapas"),
        ("Complex Viscosity [mPa·s]", "viscosity", "mpas"),
        ("Shear Storage Modulus G' [Pa]", "storage", "pa"),
        ("Verlustmodul / MPa", "loss", "mpa"),
        ("Tan(?)", "tan_delta", ""),
        ("Phase angle (°)", "phase", "deg"),
        ("DSC*/(mW/mg)", "heat_flow", "mw/mg"),
        ("G' 10 rad/s (Pa)", "storage", "pa"),
        ("TempC", "temperature", "c"),
        ("Rate (s-1)", "conversion_rate", "1/s"),
    ],
)
def test_headers(header, signal, unit):
    heading = recognise(header)
    assert (heading.signal, unit_key(heading.unit)) == (signal, unit)


@pytest.mark.parametrize(
    ("above", "mass_mg", "direction"),
    [
        (["Weight: 49 mg", "Sample mass: 10000 µg"], 10, None),
        (["Pan, mass 49 mg", "Exothermic = negative"], None, "down"),
        (["Sample: resin 4 (10.0 mg), 10 K/min", "Endo ↓"], 10, "up"),
        (["# mass_mg: 10"], 10, None),
    ],
)
def test_facts_in_a_header(above, mass_mg, direction):
    run = read_run(write(table(DSC_HEADER, ROWS, above=above)), "dsc")
    assert (run.mass_mg, run.exotherm) == (mass_mg, direction)


def test_a_mass_listed_below_its_curve_is_not_the_next_curves_or_the_pans():
    curve = DSC["Mettler STARe"].replace(", 10.00 mg", "")
    below = "Sample:\n  resin, {} mg\nSample Holder:\n  Weight : 49 mg\n"
    path = write(curve + below.format("8,5") + curve + below.format(12) + curve)
    assert [run.mass_mg for run in read_runs(path, "dsc")] == [8.5, 12, None]


def test_stacked_tables_are_separate_samples():
    parts = [table(DSC_HEADER, ROWS, above=[note]) for note in ("Mass: 5 mg", "Mass: 8 mg", "C")]
    runs = read_runs(write("\n".join(parts)), "dsc")
    expected = [("table 1", 5), ("table 2", 8), ("table 3", None)]
    assert [(run.name, run.mass_mg) for run in runs] == expected


def test_a_column_of_names_separates_specimens():
    rows = [f"{name},{line}" for name in ("A", "B") for line in exports.lines(SWEEP)]
    runs = read_runs(write("\n".join([",".join(["Specimen", *DMA_HEADER]), *rows, ""])), "dma")
    assert [(run.name, len(run.time_s)) for run in runs] == [("A", 180), ("B", 180)]


def test_samples_side_by_side_are_chosen_by_column():
    rows = zip(exports.lines(ROWS * 2), exports.lines(ROWS), strict=True)
    header = ",".join([*DSC_HEADER, "", *DSC_HEADER])
    path = write("\n".join(["Mass: 3 mg", header, *map(",,".join, rows), ""]))
    with pytest.raises(CampaignError, match="--column heat_flow=3"):
        read_run(path, "dsc")
    assert read_run(path, "dsc", ReadOptions(["heat_flow=7"])).mass_mg is None
    assert_is_the_run(read_run(path, "dsc", ReadOptions(["heat_flow=7"], mass_mg=10)))


@pytest.mark.parametrize(
    "text",
    [
        table(("Temperature (°C)", "Storage Modulus (MPa)", "Tan Delta"), SWEEP[:, 1::2], "   "),
        table(("[°C]", "[MPa]"), SWEEP[:, 1::2], "   ", above=["Ts   M'   tan_delta"]),
        table(
            ("T (°C)", "E* (MPa)", "Phase (°)"),
            np.c_[SWEEP[:, 1], np.hypot(*SWEEP[:, 3:5].T), np.degrees(np.arctan(SWEEP[:, 5]))],
        ),
        table(DMA_HEADER[1::2], np.random.default_rng(0).permutation(SWEEP[:, 1::2])),
    ],
    ids=["names with blanks", "missing unit", "phase", "shuffled"],
)
def test_other_ways_to_write_a_sweep(text):
    run = read_run(write("Angular frequency: 6.2832 rad/s\nRamp 2 °C/min\n\n" + text), "dma")
    signals = run.time_s, run.temperature_c, run.frequency_hz, run.storage_pa, run.loss_pa
    assert np.c_[*signals, run.tan_delta] == pytest.approx(SWEEP * [60, 1, 1, 1e6, 1e6, 1], 1e-5)


def test_options_name_what_the_file_does_not():
    path = write("\n".join(exports.lines(ROWS)))
    columns = ["time=1", "temperature=2", "heat flow=3"]
    with pytest.raises(CampaignError, match="--column"):
        read_run(path, "dsc")
    with pytest.raises(CampaignError, match="--unit time="):
        read_run(path, "dsc", ReadOptions(columns))
    assert_is_the_run(read_run(path, "dsc", ReadOptions(columns, ["time=s", "heat_flow=mW"], 10)))


def test_a_ramp_without_time_needs_its_rate():
    path = write(table(DSC_HEADER[1:], ROWS[:, 1:]))
    with pytest.raises(CampaignError, match="--rate"):
        read_run(path, "dsc")
    assert_is_the_run(read_run(path, "dsc", ReadOptions(mass_mg=10, rate_k_min=10)))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (table(DSC_HEADER, ROWS).replace("\n0,-40,", "\n0,50.026.184,"), "row 2: '50.026.184'"),
        (
            table(DSC_HEADER, ROWS[:9]) + "50,oops,x\n" + "\n".join(exports.lines(ROWS[12:])),
            "row 11",
        ),
        (table(DSC_HEADER, ROWS * [1, 1e5, 1]), "not a possible temperature"),
        (table(DSC_HEADER, ROWS[[*range(200), 150, *range(201, 300)]]), "row 202: Time runs back"),
        (table(DSC_HEADER, ROWS)[:-14], "cut short"),
        ("\n".join(DSC["PerkinElmer Pyris"].split("\n")[:100]), "96 of its 300 rows"),
        (DSC["TA TRIOS"][:60], "no table of numbers"),
        (table(DSC_HEADER, np.c_[np.arange(300), ROWS]), "4 cells and the header has 3"),
        (table(DSC_HEADER, ROWS).replace("\n0,-40,", "\n0,(40.0),"), "row 2: '.40.0.'"),
        (table((*DSC_HEADER[:2], "Rev Heat Flow (mW)"), ROWS), "--column heat_flow"),
        (table(DSC_HEADER, ROWS[:, :2]), "holds no numbers"),
        ("", "no table of numbers"),
        (table(DMA_HEADER, SWEEP), "looks like a DMA"),
        (table(("Time (s)", "Temperature (°C)", "Weight (mg)"), ROWS), "thermogravimetric"),
        (table(("Time (s)", "Temperature (°C)", "DSC (µV)"), ROWS), "sensor's voltage"),
        (table(("Time (s)", "Temp", DSC_HEADER[2]), ROWS + 300), "--unit temperature"),
        (table((*DSC_HEADER, DSC_HEADER[2]), np.c_[ROWS, -ROWS[:, 2]]), "--column heat_flow"),
    ],
    ids=lambda value: value if len(value) < 30 else "file",
)
def test_refusals(text, message):
    with pytest.raises(CampaignError, match=message):
        read_run(write(text), "dsc")


@pytest.mark.parametrize("name", ["run.tri", "run.xlsx"])
def test_a_binary_file_is_refused(cli, name):
    Path(name).write_bytes(np.random.default_rng(0).bytes(5000))
    assert name in cli("analyze", "dma", name, code=2).err


def test_a_last_number_that_lost_digits_is_left_out():
    run = read_run(write(table(DSC_HEADER, ROWS)[:-8]), "dsc")
    assert run.heat_flow_mw == pytest.approx(ROWS[:-1, 2])


def test_a_rheometer_file_gives_one_run_for_each_result():
    one = DMA["Anton Paar RheoCompass"]
    runs = read_runs(write(one + one.replace("bar", "disc")), "rheometer")
    assert [(run.name, len(run.time_s)) for run in runs] == [
        ("bar: ramp", 180),
        ("disc: ramp", 180),
    ]


@pytest.mark.parametrize("noise_k", [0, 0.05, 0.3])
def test_segments_of_a_programme(noise_k):
    time_s = np.arange(0, 3700.0)
    celsius = np.interp(time_s, [0, 480, 780, 1740, 3700], [20, 100, 100, -60, 266.7])
    celsius += 12 * np.exp(-0.5 * ((time_s - 2900) / 15) ** 2)  # self-heating turns it back
    legs = find_segments(time_s, celsius + np.random.default_rng(0).normal(0, noise_k, 3700))
    assert [leg.kind for leg in legs] == ["heating", "isothermal", "cooling", "heating"]
    assert [leg.rate_k_min for leg in legs] == pytest.approx([10, 0, -10, 10], abs=0.1)
    assert [leg.start for leg in legs] == pytest.approx([0, 480, 780, 1740], abs=15)
