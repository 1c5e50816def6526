"""Six simulated labs, each with a specification to meet. They need only NumPy and PyYAML.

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
    held_out=True,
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
    held_out=True,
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
LABS = {lab.name: lab for lab in (CASTING, INFUSION, ADHESIVE, POLYURETHANE, ENCAPSULANT, TOOLING)}
