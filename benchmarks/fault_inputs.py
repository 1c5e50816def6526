"""A made-up, sound file for each of the product's readers, and the commands that read it."""

import io
import json
import shlex
import sys
import tempfile
from collections.abc import Callable
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from campaign.cli import run
from fault_damage import as_workbook, damage_bytes, damage_text, damage_workbook
from kinetics_curves import Truth, gelling, tg_points
from kinetics_paper import write_raw_files

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))

from tests.md.simulated import density, thermo  # noqa: E402
from tests.tg import molecules  # noqa: E402
from tests.thermal import exports  # noqa: E402

OWN_LEDGER = "lab.ledger.json"

MIXTURE = """space:
  kind: mixture
  components: {a: {min: 10%, price: 2}, b: {max: 90%}, c: {}}
  variables: {t: {min: 1, max: 9, step: 2}, cat: [x, y]}
  constraints: [{sum: [a, b], max: 90%}]
outcomes: {tg: {unit: °C, plausible: [0, 300]}}
phases: [{strategy: random, runs: 9}, {strategy: steer, goal: {tg: [80, 100]}}]
"""
RESULTS = "a,b,c,t,cat,tg\n0.2,0.3,0.5,3,x,101.5\n0.5,0.25,0.25,5,y,99\n0.1,0.1,0.8,9,y,\n"
SUPPLIER = "a,b,d,t,Tg (K)\n0.9,0,0.1,3,398\n0,1,0,5,463\n0.5,0.5,0,7,431\n0.2,0.3,0.5,9,409\n"
MATERIALS = """materials:
  DGEBA: {eew: 187, lot: A1182, price: 4, density: 1.16}
  diluent: {eew: 130, price: 7, density: 1.1}
  rubber: {price: 9}
  IPDA: {ahew: 42.6, density: 0.92}
  D-230: {ahew: 60, available: true}
  DMP-30: {}
  2E4MI: {}
"""
SHELF = """name,EEW (g/eq),AHEW,OH number,Price per kg,Density,lot,in stock
DGEBA,187,,,4,1.16,A1182,yes
diluent,130,,,7,1.1,,yes
rubber,,,,9,,,yes
IPDA,,42.6,,6,0.92,,yes
D-230,,60,,8,0.95,,yes
DMP-30,,,,20,,,yes
2E4MI,,,,30,,,yes
polyol,,,56,3,1.0,,no
"""
PARTS = """space:
  kind: formulation
  parts:
    resin: {of: {DGEBA: {min: 50%}, diluent: {max: 20%}}}
    toughener: {of: [rubber], phr: {min: 5, max: 20}, optional: true}
    hardener: {of: [IPDA, D-230], index: {min: 0.85, max: 1.1}}
    accelerator: {choose: [DMP-30, 2E4MI], phr: [0.5, 1, 2], side: B}
  variables: {cure_c: {min: 60, max: 120, step: 10, unit: °C}}
bench: {batch_g: 50, balance_g: 0.01}
outcomes:
  shear: {unit: MPa}
  gel_time: {unit: min}
  tack: {levels: [wet, tacky, dry]}
phases: [{strategy: random, runs: 20}]
"""
FORMULATIONS = """label,DGEBA (g),diluent (g),rubber (g),IPDA (g),D-230 (g),DMP-30 (g),2E4MI (g),\
cure_c,shear (MPa),shear sd,gel_time (min),tack,status,note
F1,90,10,10,12,16,1,0,80,18.5,0.4,>240,dry,,first
F2,85,15,0,24,0,0,2,100,unmeasurable,,35,wet; tacky,,
F3,100,0,20,0,32,0.5,0,60,,,,,failed,porous
F4,95,5,5,10,18,2,0,120,21,1.1,<5,Tacky,,
"""
# One event of each kind that a day at the bench leaves in a ledger.
A_DAYS_WORK = [
    "next lab --batch 3",
    "record 1 --shear 18.5 --shear 19 --gel_time >240 --tack dry --label A --attach photo.txt",
    "record 1 --actual cure_c=85 --note cloudy --batch-g 60",
    "record 2 --failed porous",
    "discard 3",
    "undo lab",
    "import old.csv",
    "record 1 --shear 20 --correct slip",
]
DIAMINE_MOL = """DETA
  made up

  7  6  0  0  0  0  0  0  0  0999 V2000
{atoms}{bonds}M  END
""".format(
    atoms="".join(
        f"{1.4 * i:10.4f}    0.0000    0.0000 {a}   0  0\n" for i, a in enumerate("NCCNCCN")
    ),
    bonds="".join(f"{i:3d}{i + 1:3d}  1  0\n" for i in range(1, 7)),
)


class Fault(Exception):
    """The product did something other than give a result or refuse with a message."""


@dataclass(frozen=True)
class Reader:
    """One kind of input.

    `files` holds a folder's contents by name, and `target` names the one to damage. A target that
    ends in .xlsx is held as text. `use` reads it, in that folder, and returns False for a refusal.
    A slow reader takes only a `share` of the trials. Readers of one `name` are counted together.
    """

    name: str
    target: str
    files: dict[str, bytes]
    use: Callable[[], bool]
    share: float = 1.0

    def sound(self):
        """The target's bytes, undamaged."""
        content = self.files[self.target]
        return as_workbook(content) if self.target.endswith(".xlsx") else content

    def damaged(self, rng):
        """The target's bytes, with random damage."""
        content = self.files[self.target]
        if self.target.endswith(".xlsx"):
            return damage_workbook(content, rng)
        return (damage_bytes if b"\0" in content else damage_text)(content, rng)


def ledgers():
    """The bytes of each ledger in the working folder, by name."""
    return {path.name: path.read_bytes() for path in Path().glob("*.ledger.json")}


def check_ledgers(before, is_refused):
    """A refusal changes no ledger, and no command changes another than its campaign's."""
    after = ledgers()
    for name in before.keys() | after.keys():
        if before.get(name) != after.get(name) and (is_refused or name != OWN_LEDGER):
            raise Fault(f"{name} was changed")


def check_message(text):
    """An exception inside a measurement plugin is reported to the user, but is still a fault."""
    if "from the package" in text and "is broken" in text:
        raise Fault(text[text.index("is broken") :][:200])


def command(line):
    """Run `campaign LINE` in this process. Returns whether it succeeded, and all it printed."""
    before, printed = ledgers(), io.TextIOWrapper(io.BytesIO(), "utf-8", "replace")
    with redirect_stdout(printed), redirect_stderr(printed):
        code = run(shlex.split(line))
    printed.seek(0)
    text = " ".join(printed.read().split())
    if code not in (0, 2) or (code and "Error:" not in text):
        raise Fault(f"exit code {code}: {text[-200:]}")
    check_message(text)
    check_ledgers(before, is_refused=bool(code))
    return code == 0, text


def commands(*lines, then=()):
    """A `use` that runs these. If none is refused, those in `then` must succeed too."""

    def use():
        results = [command(line) for line in lines]
        # A source that cannot be read gives a warning, and never blocks the command.
        if not all(succeeded and "cannot be used" not in text for succeeded, text in results):
            return False
        for line in then:
            succeeded, text = command(line)
            if not succeeded:
                raise Fault(f"it was accepted, and then `{line}` said: {text[-200:]}")
        return True

    return use


def folder(texts, *lines):
    """The bytes of each file, by name, in a folder that has these files and ran these commands."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        for name, text in texts.items():
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        for line in lines:
            succeeded, text = command(line)
            assert succeeded, f"{line}: {text}"
        return {path.name: path.read_bytes() for path in Path().iterdir() if path.is_file()}


def as_text_and_excel(name, text, beside, line, then=(), share=1.0):
    """Two readers of one table. TABLE stands for its name in `line` and in the files `beside`."""
    for kind, target in (("text", "table.csv"), ("Excel", "table.xlsx")):
        files = {key: value.replace(b"TABLE", target.encode()) for key, value in beside.items()}
        use = commands(line.replace("TABLE", target), then=then)
        yield Reader(f"{name}, {kind}", target, files | {target: text.encode()}, use, share)


def campaign_readers():
    """The campaign file, and the files that it names."""
    suggest, reopen = commands("next lab", then=["export lab"]), ["export lab"]
    for text in (MIXTURE, MATERIALS + PARTS):
        yield Reader("Campaign file", "lab.yaml", folder({"lab.yaml": text}), suggest)
    shelved = {"lab.yaml": f"materials: shelf.yaml\n{PARTS}", "shelf.yaml": MATERIALS}
    yield Reader("Shelf, YAML", "shelf.yaml", folder(shelved), suggest)
    shelved = folder({"lab.yaml": f"materials: TABLE\n{PARTS}"})
    yield from as_text_and_excel("Shelf", SHELF, shelved, "next lab", reopen)
    listed = folder({"lab.yaml": MIXTURE.replace("  kind", "  candidates: TABLE\n  kind")})
    yield from as_text_and_excel("Candidates", RESULTS, listed, "next lab", reopen)
    pair = f"resins: {{r: '{molecules.DGEBA}'}}, hardeners: {{h: {{structure: h.mol}}, k: NCCN}}"
    paired = f"space: {{kind: pairs, {pair}}}\noutcomes: [y]\ngoal: {{y: max}}\n"
    files = folder({"lab.yaml": paired, "h.mol": DIAMINE_MOL})
    yield Reader("Structure file", "h.mol", files, commands("status lab"))


def source_readers():
    """What `learn_from` names. Each trial that is read fits a model, which is slow."""
    source_features = folder({"lab.yaml": MIXTURE + "learn_from: [TABLE]\n"})
    name, reopen = "`learn_from` table", ["export lab"]
    yield from as_text_and_excel(name, SUPPLIER, source_features, "next lab", reopen, share=0.5)
    earlier = folder({"lab.yaml": MIXTURE, "old.csv": RESULTS}, "import old.csv")
    files = {"old.yaml": earlier["lab.yaml"], "old.ledger.json": earlier[OWN_LEDGER]}
    files["lab.yaml"] = (MIXTURE + "learn_from: [old.yaml]\n").encode()
    for target in ("old.yaml", "old.ledger.json"):
        yield Reader("`learn_from` campaign", target, files, commands("next lab", then=reopen), 0.5)


def table_readers():
    """Tables to import."""
    reopen = ["status lab", "export lab"]
    for name, spec, table in (
        ("Results of blends", MIXTURE, RESULTS),
        ("Formulations with limits and ratings", MATERIALS + PARTS, FORMULATIONS),
    ):
        started = folder({"lab.yaml": spec}, "next lab")
        yield from as_text_and_excel(name, table, started, "import TABLE", reopen)


def ledger_readers():
    """Ledgers of both formats, and a second copy to merge."""
    read_and_write = commands(
        "status lab", "log lab", "export lab", "sheet -c lab", "record 1 --note seen -c lab"
    )
    for name in ("mixture", "amino_acids"):
        old = ROOT / "tests/fixtures/format_1" / name
        files = {f"lab{end}": Path(f"{old}{end}").read_bytes() for end in (".yaml", ".ledger.json")}
        yield Reader("Ledger, format 1", OWN_LEDGER, files, read_and_write)
    texts = {"lab.yaml": MATERIALS + PARTS, "old.csv": FORMULATIONS, "photo.txt": "a photo"}
    day = folder(texts, *A_DAYS_WORK)
    yield Reader("Ledger, format 3", OWN_LEDGER, day, read_and_write, share=2)
    start = folder(texts, A_DAYS_WORK[0])
    theirs = folder(start, *A_DAYS_WORK[1:])[OWN_LEDGER]
    ours = folder(start, "next lab --more", "record 4 --shear 15")
    merge = commands("merge copy.ledger.json -c lab", then=["status lab", "export lab"])
    yield Reader(
        "Ledger to `merge`", "copy.ledger.json", ours | {"copy.ledger.json": theirs}, merge
    )


def csv_of(frame):
    """A data frame as short CSV text."""
    return frame.to_csv(index=False, float_format="%.6g", lineterminator="\n")


def instrument_readers():
    """Each vendor's layout of DSC, DMA and rheometer exports."""
    dsc, dma = exports.partly_cured(150), exports.sweep(np.arange(60.0, 180, 2))
    rheometer = csv_of(gelling(np.random.default_rng(0), rad_s=(1, 10, 100), step_s=25))
    layouts = {
        "DSC": [*exports.dsc_dialects(dsc).values(), exports.netzsch_side_by_side()],
        "DMA": [*exports.dma_dialects(dma).values(), exports.frequency_pairs()],
        "Rheometer": [rheometer, exports.rheometer_intervals()],
    }
    for name, texts in layouts.items():
        line = f"analyze {'gel' if name == 'Rheometer' else name.lower()}"
        for text in texts:
            files = {"run.txt": text.encode()}
            yield Reader(f"{name} export, text", "run.txt", files, commands(f"{line} run.txt"), 0.5)
        for text in texts[:3:2]:
            files, use = {"run.xlsx": text.encode()}, commands(f"{line} run.xlsx --json")
            yield Reader(f"{name} export, Excel", "run.xlsx", files, use, 0.5)
    files = {"run.001": exports.ta_binary(dsc)}
    yield Reader("DSC export, TA binary", "run.001", files, commands("analyze dsc run.001"), 0.5)
    started = folder({"lab.yaml": MIXTURE}, "next lab")
    for name in ("DSC", "DMA"):
        use = commands(f"record 1 --{name.lower()} run.txt", then=["export lab"])
        files = started | {"run.txt": layouts[name][0].encode()}
        yield Reader("`record --dsc` or `--dma`", "run.txt", files, use, 0.5)


def cure_readers():
    """Conversion tables, Tg against cure, and the files that their analyses save."""
    ramps = {f"{rate}.csv": csv_of(Truth().ramp(rate, 0, 150, rows=50)) for rate in (3, 6, 12)}
    line = "analyze kinetics TABLE 3.csv 6.csv --model nth-order"
    yield from as_text_and_excel("Kinetics table", ramps["12.csv"], folder(ramps), line, share=0.25)
    points = csv_of(tg_points(np.random.default_rng(0)))
    yield from as_text_and_excel("Tg against cure", points, {}, "analyze tg-cure TABLE", share=0.5)
    model_free = {"kind": "cure-kinetics-model-free", "enthalpy_j_g": 138, "end_order": 1.5}
    model_free |= {
        "alpha": [0.01, 0.5, 0.9],
        "ea_kj_mol": [50, 60, 70],
        "log_a_per_s": [10, 15, 16],
    }
    texts = {
        "law.json": (ROOT / "tests/fixtures/format_1.cure-model.json").read_bytes(),
        "free.json": json.dumps(model_free, indent=1),
        "points.csv": points,
    }
    files = folder(texts, "analyze tg-cure points.csv --save tg.json")
    for model, target in (("law", "law"), ("free", "free"), ("law", "tg")):
        line = f"analyze cure-cycle {model}.json --tg-curve tg.json --schedule '1 h at 60 °C'"
        yield Reader("Saved cure model or Tg curve", f"{target}.json", files, commands(line), 0.5)


def paper_path_readers():
    """The files that lead from partial cures, MD and the rheometer to a cure cycle."""
    with tempfile.TemporaryDirectory() as scratch:
        write_raw_files(Path(scratch), np.random.default_rng(0))
        raw = {path.name: path.read_bytes() for path in Path(scratch).iterdir()}
    raw["law.json"] = (ROOT / "tests/fixtures/format_1.cure-model.json").read_bytes()
    raw["points.csv"] = csv_of(tg_points(np.random.default_rng(0)))
    files = folder(raw, "analyze gel sweep.csv --model law.json --save gel.json")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        Path("scans.csv").write_bytes(raw["scans.csv"])
        scans = json.loads(command("analyze md-tg scans.csv --by volume --json")[1])
    files["md.json"] = json.dumps(scans, indent=1).encode()
    use = commands("analyze tg-cure points.csv md.json")
    yield Reader("`md-tg`'s output, for `tg-cure`", "md.json", files, use, 0.5)
    use = commands("analyze tg-cure partial1.csv partial3.csv points.csv --uncured uncured.csv")
    for target in ("partial3.csv", "uncured.csv"):
        yield Reader("Partial cure or uncured scan", target, files, use, 0.15)
    use = commands("analyze cure-cycle law.json --gel-point gel.json --schedule '1 h at 60 °C'")
    yield Reader("Saved gel point", "gel.json", files, use, 0.5)


def tg_readers():
    """The Tg ensemble's tables of results and of ideas."""
    rows = [
        f"{r},{molecules.RESINS[r]},{h},{molecules.HARDENERS[h]},{molecules.simulated_tg_c(r, h)}\n"
        for r, h in molecules.MEASURED[:6]
    ]
    pairs = "resin,resin_smiles,hardener,hardener_smiles,Tg (°C)\n" + "".join(rows)
    line = "analyze tg-ensemble TABLE --repeats 1 --workers 1"
    yield from as_text_and_excel("Tg results", pairs, {}, line, share=0.15)
    blends = (
        "resin1_smiles,resin1_mol_pct,resin2_smiles,resin2_mol_pct,hardener1_smiles,"
        "hardener1_mol_pct,resin1_epoxy_eq_per_100g,measured Tg\n"
        f"{molecules.DGEBA},55,{molecules.BDDGE},14,{molecules.IPDA},31,0.53,121.5\n"
        f"{molecules.RDGE},70,,,{molecules.DETA},30,,98\n"
    )
    line = "analyze tg-ensemble --predict TABLE --workers 1"
    yield from as_text_and_excel("Tg ideas", blends, {}, line, share=0.5)


def md_readers():
    """Density scans, a LAMMPS log, and the system file of `md run`."""
    kelvin = np.arange(700.0, 99, -20)
    scan = "T (K),density\n" + "".join(f"{t:g},{density(t):.5f}\n" for t in kelvin)
    yield from as_text_and_excel("MD scan", scan, {}, "analyze md-tg TABLE", share=0.5)
    kelvin = np.linspace(700, 100, 120)
    log = "LAMMPS (2 Aug 2023)\nunits real\n" + thermo(kelvin, density(kelvin))
    files = {"log.lammps": log.encode()}
    yield Reader("LAMMPS log", "log.lammps", files, commands("analyze md-tg log.lammps"))
    files = {"system.yaml": (ROOT / "plugins/campaign_md/examples/epoxy.yaml").read_bytes()}
    yield Reader("MD system file", "system.yaml", files, commands("md run system.yaml --estimate"))


GROUPS = {
    "campaign": campaign_readers,
    "sources": source_readers,
    "tables": table_readers,
    "ledgers": ledger_readers,
    "instruments": instrument_readers,
    "cure": cure_readers,
    "paper": paper_path_readers,
    "tg": tg_readers,
    "md": md_readers,
}
