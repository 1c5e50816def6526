"""A formulation for tests, and arithmetic on its grams that owes nothing to the product."""

from tests.lab import write

EEW = {"DGEBA": 187, "novolac": 175, "diluent": 130}
AHEW = {"IPDA": 42.6, "D-230": 60}
ADHESIVE = """\
materials:
  DGEBA:   {eew: 187, price: 4, lot: A1}
  novolac: {eew: 175, price: 11}
  diluent: {eew: 130, price: 7}
  IPDA:    {ahew: 42.6, price: 8}
  D-230:   {ahew: 60, price: 9}
  rubber:  {price: 15}
  DMP-30:  {price: 14}
  2E4MI:   {price: 40}
  silica:  {price: 2}
space:
  kind: formulation
  parts:
    resin:       {of: {DGEBA: {min: 50%}, novolac: {}, diluent: {max: 20%}}}
    hardener:    {of: [IPDA, D-230], index: {min: 0.85, max: 1.1}}
    toughener:   {of: [rubber], phr: {min: 5, max: 20}, optional: true}
    accelerator: {choose: {DMP-30: {phr: {min: 1, max: 3}}, 2E4MI: {phr: 0.5}}}
    filler:      {of: [silica], wt_percent: 30}
  constraints:
    - {at_most: 1, of: [diluent, rubber]}
outcomes: [tg]
goal: {tg: max}
"""


def formulation(materials, parts, rest="", space=""):
    return write(
        f"materials: {{{materials}}}\nspace: {{kind: formulation, parts: {{{parts}}}, {space}}}\n"
        f"outcomes: [tg]\ngoal: {{tg: max}}\n{rest}"
    )


def moles(grams, weights):
    return sum(grams.get(name, 0) / weight for name, weight in weights.items())


def index_of(grams, eew=EEW):
    return moles(grams, AHEW) / moles(grams, eew)


def phr_of(grams, *names):
    return 100 * sum(grams.get(name, 0) for name in names) / sum(grams.get(n, 0) for n in EEW)


def adhesive_tg(x):
    """Simulated: it peaks at an index of 1, with novolac and IPDA and without rubber."""
    return (
        90
        + 40 * x["novolac"]
        - 120 * x["diluent"]
        + 45 * x["IPDA"]
        - 150 * abs(x["hardener_index"] - 1)
        - 0.6 * x["toughener_phr"]
        + 6 * (x["accelerator"] == "2E4MI")
    )


def measured(lab, count, truth=adhesive_tg):
    for _ in range(count):
        run = lab.next()[0]
        lab.record(run.id, {"tg": round(truth(run.inputs), 1)})
    return lab
