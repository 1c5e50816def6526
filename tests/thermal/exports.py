"""Simulated DMA and DSC runs with known answers, written as each vendor lays out its exports."""

from pathlib import Path

import numpy as np
from scipy.stats import norm

DSC_HEADER = ("Time (s)", "Temperature (°C)", "Heat Flow (mW)")
DMA_HEADER = (
    "Time (min)",
    "Temperature (°C)",
    "Frequency (Hz)",
    "Storage Modulus (MPa)",
    "Loss Modulus (MPa)",
    "Tan Delta",
)


def partly_cured(rows=1200, noise_w_g=0.0003, heat_j_g=30.0, seed=0):
    """10 mg at 10 K/min: a 0.05 W/g step at 20 °C and an exotherm at 120 °C. In s, °C and mW."""
    celsius = np.linspace(-40, 200, rows)
    w_g = -0.2 - 0.05 * norm.cdf(celsius, 20, 3) + heat_j_g / 6 * norm.pdf(celsius, 120, 12)
    w_g += np.random.default_rng(seed).normal(0, noise_w_g, rows)
    return np.c_[(celsius + 40) * 6, celsius, 10 * w_g]


def scan(released, first_c=0, last_c=300):
    """10 mg at 10 K/min from `released(T)` in J/(g K), with drift, noise and a start-up hook."""
    celsius = np.arange(first_c, last_c, 0.1)
    time_s = (celsius - first_c) * 6
    j_gk = (released(celsius) - 1.2 - 0.002 * celsius) * -np.expm1(-time_s / 8)
    return np.c_[time_s, celsius, 10 / 6 * np.random.default_rng(0).normal(j_gk, 0.003)]


def heat_cool_heat(*tgs_c):
    """10 mg between 0 and 150 °C at 10 K/min, with a Tg for each leg; None for no step."""
    time_s = np.arange(2701.0)
    celsius = np.interp(time_s, [0, 900, 1800, 2700], [0, 150, 0, 150])
    tg_c = np.array([tg_c or 1000 for tg_c in tgs_c])[np.minimum(time_s // 900, 2).astype(int)]
    cp = 1.2 + 0.3 * norm.cdf(celsius, tg_c, 3)
    return np.c_[time_s, celsius, -10 * cp * np.gradient(celsius)]


def partial_cure(alpha, tg_c):
    """10 mg of a 200 J/g resin cures to `alpha` at 100 °C, is cooled, and is reheated."""
    time_s = np.arange(3001.0)
    celsius = np.interp(time_s, [0, 600, 840, 1140, 3000], [100, 100, -60, -60, 250])
    w_g = -(1.2 + 0.35 * norm.cdf(celsius, tg_c, 3)) * np.gradient(celsius)
    w_g += 200 * alpha * norm.pdf(time_s, 250, 60)
    w_g += 200 * (1 - alpha) * norm.pdf(time_s, 2300, 90)
    return np.c_[time_s, celsius, 10 * np.random.default_rng(0).normal(w_g, 0.0003)]


def sweep(celsius=None, tg_c=120.3, hz=1.0):
    """2 K/min; tan δ peaks at `tg_c`. log E' falls along a ramp whose shoulder is 20 K lower."""
    celsius = np.arange(20.0, 200.0) if celsius is None else celsius
    storage = 10 ** np.interp(celsius, [tg_c - 20, tg_c + 15], [3.4, 1.3])
    tan_delta = 0.02 + 0.8 * np.exp(-0.5 * ((celsius - tg_c) / 8) ** 2)
    minutes = np.r_[0, np.cumsum(np.abs(np.diff(celsius)))] / 2
    return np.c_[minutes, celsius, 0 * celsius + hz, storage, storage * tan_delta, tan_delta]


def network(end_c=260.0, width_k=6.0, rubber_mpa=30.0, noise=0.0, seed=0):
    """Simulated: Tg 160 °C, 3,000 MPa in the glass, and an ideal rubber with 30 MPa at 200 °C."""
    rows = sweep(np.arange(0.0, end_c), tg_c=160)
    celsius = rows[:, 1]
    soft = norm.cdf(celsius, 156, width_k)
    rows[:, 3] = 3000 ** (1 - soft) * (rubber_mpa * (celsius + 273.15) / 473.15) ** soft
    rows[:, 3] *= 1 + np.random.default_rng(seed).normal(0, noise, len(rows))
    rows[:, 4] = rows[:, 3] * rows[:, 5]
    return rows


def lines(rows, separator=",", decimal="."):
    """Each row of numbers as a line of text."""
    return [separator.join(f"{value:.8g}".replace(".", decimal) for value in row) for row in rows]


def table(header, rows, separator=",", decimal=".", above=()):
    """The text of a plain table, with the lines `above` its header."""
    return "\n".join([*above, separator.join(header), *lines(rows, separator, decimal), ""])


def write(text, name="run.csv", encoding="utf-8"):
    """Save text in the working folder, and return its path."""
    Path(name).write_bytes(text.encode(encoding))
    return Path(name)


def _text(*parts):
    return "\n".join([*parts, ""])


def dsc_dialects(rows):
    """The same 10 mg run, by vendor."""
    in_minutes, down_per_mg = rows * [1 / 60, 1, 1], rows * [1 / 60, 1, -0.1]
    half = len(rows) // 2
    step = ["[step]", "Ramp", "Time\tTemperature\tHeat Flow (Normalized)", "min\t°C\tW/g"]
    second_step = down_per_mg[half:] - [down_per_mg[half, 0], 0, 0]
    pyris = [f"\t{line}" for line in lines(in_minutes[:, [0, 2, 1, 1]] * [1, -1, 1, 1], "\t")]
    return {
        "plain table": table(DSC_HEADER, rows, above=["Sample mass: 10 mg"]),
        "TA Universal Analysis": _text(
            "Size\t10.0\tmg",
            "Exotherm\tUp",
            "TempCal\t1\tpts\t157.0\t156.6",
            "Sig1\tTime (min)\nSig2\tTemperature (øC)\nSig3\tHeat Flow (mW)\nStartOfData",
            "-1.0\t55.0\t0.0",
            *lines(in_minutes, "\t"),
        ),
        "TA TRIOS": _text(
            "Pan Mass\t52 mg\nSample Mass\t10,0 mg\nExotherm Direction\tDown",
            *step,
            *lines(down_per_mg[:half], "\t", ","),
            *step,
            *lines(second_step, "\t", ","),
        ),
        "NETZSCH Proteus": _text(
            "#FORMAT:NETZSCH5\n#REFERENCE MASS /mg:3\n#SAMPLE MASS /mg:10\n#EXO:-1\n",
            "##Temp./°C;Time/min;DSC/(mW/mg)",
            *lines(down_per_mg[:, [1, 0, 2]], ";"),
        ),
        "Mettler STARe": _text(
            "Curve Name:\n  resin 4, 10.00 mg\nCurve Values:",
            "   Index    t    Ts    Value\n   [s]   [°C]   [mW]",
            *lines(np.c_[np.arange(len(rows)), rows], "     "),
        ),
        "PerkinElmer Pyris": _text(
            f"Sample Weight:\t10.000 mg\nTotal Points in Run:\t{len(rows)}",
            "\tTime\tUnsubtracted\tProgram\tSample\n\t\tHeat Flow\tTemperature\tTemperature",
            *pyris[:half],
            "2) Scan",
            *pyris[half:],
            "Reference\tTemperature (°C)\tExpected (W/g)\tMeasured (W/g)\nTin\t232\t1.5\t1.6",
        ),
    }


def dma_dialects(rows):
    """The same 1 Hz sweep, by vendor."""
    listed = [f"Sig{number}\t{name}" for number, name in enumerate(DMA_HEADER, 1)]
    in_pa = rows * [1, 1, 1, 1e6, 1e6, 1]
    return {
        "plain table": table(DMA_HEADER, rows),
        "TA Universal Analysis": _text(
            "Size\t17.5\t12.1\t3.0\tmm", *listed, "StartOfData", *lines(rows, "\t")
        ),
        "TA TRIOS": _text(
            "[step]\nRamp",
            "Step time\tTemperature\tAngular frequency\tStorage modulus\tLoss modulus\tTan(delta)",
            "s\t°C\trad/s\tPa\tPa\t",
            *lines(in_pa * [60, 1, 2 * np.pi, 1, 1, 1], "\t"),
        ),
        "NETZSCH Proteus": _text(
            "#FORMAT:NETZSCH5",
            "##Time/min;Temp./°C;E'(1.000 Hz)/MPa;tan d(1.000 Hz)",
            *lines(rows[:, [0, 1, 3, 5]], ";"),
        ),
        "Hitachi": _text(
            "Temperature Program\t\tCel\tCel\tCel/min\n\t1\t20\t200\t2\n",
            "Time\tTemp.\tFreq.\tE'(G')\tE\"(G\")\ttanD\nmin\tCel\tHz\tPa\tPa\t",
            *lines(in_pa, "\t"),
        ),
        "Anton Paar RheoCompass": _text(
            f"Test:\tbar\n\nResult:\tramp\n\nInterval and data points:\t1\t{len(rows)}",
            "Interval data:\tTime\tTemperature\tFrequency\tStorage Modulus\tLoss Modulus\tStatus",
            "\t[min]\t[°C]\t[Hz]\t[Pa]\t[Pa]\t",
            *(f"\t{line}\tok" for line in lines(in_pa[:, :5], "\t")),
        ),
    }


def netzsch_side_by_side(decimal="."):
    """A DATA COMPARE export of two samples, each heated at 20 K/min and cooled at 10."""
    facts = {
        "EXPORTTYPE": ["DATA COMPARE"] * 4,
        "FILE": ["a.ngb", "a.ngb", "b.ngb", "b.ngb"],
        "SAMPLE": ["A", "A", "B", "B"],
        "SAMPLE MASS /mg": ["10.5", "10.5", "7.5", "7.5"],
        "EXO": ["-1"] * 4,
        "RANGE": ["0°C/20.0(K/min)/200°C", "200°C/10.0(K/min)/0°C"] * 2,
    }
    head = [f"#{key}:".ljust(30) + "".join(v.ljust(29) for v in row) for key, row in facts.items()]
    celsius = np.arange(0.0, 201)
    legs = [
        (1.2 + 0.3 * norm.cdf(celsius, tg_c, 4)) * rate / 60
        for tg_c, rate in ((90, 20), (86, -10), (120, 20), (116, -10))
    ]
    head = [line.replace(".5", f"{decimal}5").replace(".0", f"{decimal}0") for line in head]
    header = "##Temp./°C" + ";DSC/(mW/mg)" * 4
    return _text(*head, "", header, *lines(np.c_[celsius, *legs], ";", decimal))


def frequency_pairs():
    """A temperature column beside each signal. Tg is 114, 120 and 126 °C at 0.1, 1 and 10 Hz."""
    sweeps = {hz: sweep(tg_c=tg_c) for hz, tg_c in ((0.1, 114), (1, 120), (10, 126))}
    signals = {"Storage Modulus (MPa)": 3, "Tan Delta": 5}
    labels = [cell for _ in signals for hz in sweeps for cell in (f"bar {hz}Hz", "")]
    header = [cell for name in signals for _ in sweeps for cell in ("Temperature (°C)", name)]
    rows = np.hstack([each[:, [1, i]] for i in signals.values() for each in sweeps.values()])
    return table(header, rows, above=[",".join(labels)])


def rheometer_intervals():
    """30 s of oscillation, in which G′ crosses G″ at 10 s, and then 30 s of rotation."""
    head = ["Time,Storage Modulus,Loss Modulus,Viscosity", "[s],[Pa],[Pa],[Pa·s]"]
    oscillating = [f"{s},{s},10,******" for s in range(1, 31)]
    rotating = [f"{s},******,******,25" for s in range(31, 61)]
    return _text(*head, *oscillating, "Interval:,,2,", *head, *rotating)


def ta_binary(rows):
    """The bytes of a TA Q-series file of a 10 mg run, from rows in s, °C and mW."""
    signals = ["Sig1 Time (min)", "Sig2 Temperature (°C)", "Sig3 Heat Flow (mW)"]
    head = "\r\n".join(["\ufeffCLOSED", "Size 10.0000 mg", "Exotherm UP", *signals, "\f"])
    numbers = np.vstack([rows * [1 / 60, 1, 1], [-100, 0, 0]]).astype("<f4").tobytes()
    return head.encode("utf-16-le") + b"\x03" + numbers
