"""Nine simulated labs, each with a specification to meet. They need only NumPy and PyYAML.

They were written without sight of the product's mixing laws. Tune on those that are not held out,
and leave `truths/` unread.
"""

from .lab import SETTINGS, Lab

__all__ = ["LABS", "SETTINGS"]

CASTING = Lab(
    "casting",
    held_out=False,
    existing={
        **{"DGEBA": 0.85, "DGEBF": 0, "alkyl_ether": 0.15, "core_shell": 0},
        **{"IPDA": 0.7, "D-400": 0.3, "hardener_index": 1},
        **{"quartz": 0.8, "fused_silica": 0, "alumina": 0.2, "wollastonite": 0},
        **{"filler_wt_percent": 66, "cure_c": 100},
    },
    wrong={
        "core_shell": {"viscosity": 9000},
        "D-400": {"tg": 85},
        "fused_silica": {"conductivity": 9},
        "wollastonite": {"shape": "ground"},
    },
)
INFUSION = Lab(
    "infusion",
    held_out=False,
    existing={
        **{"DGEBA": 0.75, "DGEBF": 0.15, "novolac": 0, "BDDGE": 0.05, "cresyl_ether": 0.05},
        **{"D-230": 0.6, "IPDA": 0.4, "AEP": 0, "hardener_index": 1},
        **{"accelerator_phr": 0.5, "cure_c": 70, "cure_h": 8},
    },
    wrong={
        "novolac": {"viscosity": 4500},
        "D-230": {"tg": 120},
        "IPDA": {"gel_time": 40},
        "AEP": {"gel_time": 75},
    },
)
ADHESIVE = Lab(
    "adhesive",
    held_out=False,
    existing={
        **{"DGEBA": 0.8, "CTBN_adduct": 0.2, "core_shell": 0, "NPGDGE": 0},
        **{"polyamide": 0.7, "ether_amine": 0.2, "MXDA": 0.1, "hardener_index": 1},
        **{"chalk": 0.7, "talc": 0.3, "filler_wt_percent": 28},
        **{"thixotrope_phr": 2, "cure_c": 80},
    },
    wrong={
        "CTBN_adduct": {"viscosity": 30000},
        "polyamide": {"gel_time": 50},
        "ether_amine": {"tg": 100},
        "talc": {"shape": "sphere"},
    },
)
POLYURETHANE = Lab(
    "polyurethane",
    held_out=False,
    existing={
        **{"castor_oil": 0.9, "PPG-2000": 0, "triol": 0.1, "extender_phr": 1},
        **{"plasticiser_phr": 10, "catalyst_phr": 0.25},
        **{"ATH": 0.5, "chalk": 0.5, "filler_wt_percent": 45},
        **{"pMDI": 0.5, "prepolymer": 0.5, "isocyanate_index": 1.02},
    },
    wrong={
        "castor_oil": {"tg": -35},
        "PPG-2000": {"viscosity": 1600},
        "triol": {"gel_time": 110},
        "ATH": {"shape": "sphere"},
    },
)
ENCAPSULANT = Lab(
    "encapsulant",
    held_out=False,
    existing={
        **{"DGEBA": 0.8, "HDDGE": 0.15, "PPGDGE": 0.05},
        **{"D-230": 0.5, "amidoamine": 0.4, "TETA": 0.1, "hardener_index": 1},
        **{"round_alumina": 0.4, "fine_alumina": 0.3, "ATH": 0.3, "boron_nitride": 0},
        **{"additive_phr": 0.5, "filler_wt_percent": 66, "cure_c": 70},
    },
    wrong={
        "PPGDGE": {"viscosity": 900},
        "amidoamine": {"tg": 105},
        "TETA": {"gel_time": 110},
        "ATH": {"conductivity": 1.5},
    },
)
TOOLING = Lab(
    "tooling",
    held_out=False,
    existing={
        **{"DGEBA": 0.65, "novolac": 0.25, "TGAP": 0, "BDDGE": 0.1},
        **{"IPDA": 0.3, "DMDC": 0.7, "DETDA": 0, "hardener_index": 1},
        **{"aluminium": 0.7, "quartz": 0.2, "milled_glass": 0.1, "filler_wt_percent": 60},
        **{"set_c": 40, "post_c": 150},
    },
    wrong={
        "novolac": {"viscosity": 6000},
        "DMDC": {"tg": 130},
        "DETDA": {"gel_time": 300},
        "milled_glass": {"shape": "sphere"},
    },
)
GLOB_TOP = Lab(
    "glob_top",
    held_out=True,
    existing={
        **{"DGEBF": 0.65, "cycloaliphatic": 0.25, "naphthalene": 0.1, "core_shell": 0},
        **{"MHHPA": 0.9, "DDSA": 0.1, "hardener_index": 0.9},
        **{"accelerator_phr": 1.2, "coupling_phr": 0.5},
        **{"coarse_silica": 0.6, "fine_silica": 0.1, "ground_silica": 0.3},
        **{"filler_wt_percent": 68, "cure_c": 150},
    },
    wrong={
        "naphthalene": {"viscosity": 3000},
        "cycloaliphatic": {"tg": 130},
        "DDSA": {"tg": 130},
        "ground_silica": {"shape": "sphere"},
    },
)
FLOOR = Lab(
    "floor",
    held_out=True,
    existing={
        **{"DGEBA": 0.85, "DGEBF": 0, "alkyl_ether": 0.15},
        **{"IPDA": 0.85, "MXDA": 0.15, "phenalkamine": 0, "hardener_index": 1},
        **{"modifier_phr": 16, "accelerator_phr": 1},
        **{"quartz_flour": 0.4, "sand": 0.4, "baryte": 0.2, "filler_wt_percent": 62},
    },
    wrong={
        "DGEBF": {"viscosity": 900},
        "MXDA": {"gel_time": 140},
        "phenalkamine": {"viscosity": 300},
        "sand": {"particle_um": 20},
    },
)
GAP_FILLER = Lab(
    "gap_filler",
    held_out=True,
    existing={
        **{"PPG-1000": 0.3, "PPG_triol": 0.5, "castor_oil": 0.2},
        **{"plasticiser_phr": 35, "wetting_phr": 3, "catalyst_phr": 3},
        **{"coarse_ATH": 0.6, "fine_ATH": 0.2, "round_alumina": 0.2, "fine_alumina": 0},
        **{"filler_wt_percent": 81, "HDI_trimer": 0.7, "prepolymer": 0.3, "isocyanate_index": 1},
    },
    wrong={
        "PPG_triol": {"viscosity": 2500},
        "adipate": {"viscosity": 150},
        "coarse_ATH": {"conductivity": 2},
        "fine_alumina": {"shape": "sphere"},
    },
)
LABS = {
    lab.name: lab
    for lab in (
        *(CASTING, INFUSION, ADHESIVE, POLYURETHANE, ENCAPSULANT, TOOLING),
        *(GLOB_TOP, FLOOR, GAP_FILLER),
    )
}
