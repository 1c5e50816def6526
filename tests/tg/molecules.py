"""Structures that several tests use."""

DGEBA = "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
DGEBA_RESPELT = "c1(ccc(cc1)OCC1CO1)C(C)(C)c1ccc(OCC2OC2)cc1"
BDDGE = "C1OC1COCCCCOCC1CO1"
RDGE = "C1OC1COc1cccc(OCC2CO2)c1"
TGPAP = "C1OC1COc1ccc(N(CC2CO2)CC2CO2)cc1"
DETA = "NCCNCCN"
HMDA = "NCCCCCCN"
IPDA = "CC1(C)CC(N)CC(C)(CN)C1"
DDS = "Nc1ccc(S(=O)(=O)c2ccc(N)cc2)cc1"
HHPA = "O=C1OC(=O)C2CCCCC12"

RESINS = {
    "DGEBA": DGEBA,
    "BDDGE": BDDGE,
    "RDGE": RDGE,
    "TGPAP": TGPAP,
    "DGEBF": "C(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1",
}
HARDENERS = {"DETA": DETA, "HMDA": HMDA, "IPDA": IPDA, "DDS": DDS, "HHPA": HHPA}
# Simulated: a resin's and a hardener's parts add up, which is not how the default model starts.
PART_C = {"DGEBA": 80, "BDDGE": 5, "RDGE": 50, "TGPAP": 120, "DGEBF": 65}
PART_C |= {"DETA": 45, "HMDA": 20, "IPDA": 70, "DDS": 125, "HHPA": 55}
UNMEASURED = list(zip(RESINS, HARDENERS, strict=True))
MEASURED = [(r, h) for r in RESINS for h in HARDENERS if (r, h) not in UNMEASURED]


def simulated_tg_c(resin, hardener):
    """Return the made-up Tg of a pair, by the names of its molecules."""
    return PART_C[resin] + PART_C[hardener] + 0.5
