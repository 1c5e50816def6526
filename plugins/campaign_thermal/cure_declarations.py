"""Entry points for cure kinetics, the gel point, Tg against cure and cure cycles."""

from campaign.plugin import Analysis, Measurement, Task, options_help
from campaign_thermal.cycle.inputs import OWN, PART, SEARCH, THICK_SEARCH, CycleInputs
from campaign_thermal.declarations import DSC_OPTIONS
from campaign_thermal.gel.inputs import GelInputs
from campaign_thermal.kinetics.inputs import KineticsInputs
from campaign_thermal.settings import CURE_MODEL, GEL_POINT, TG_CURVE
from campaign_thermal.tg_cure.inputs import TgCureInputs

# Shown in the form, never assumed. Still air is worst at carrying the exotherm's heat away.
_RESIN_IN_AN_OVEN = {
    "heat-transfer": "10",
    "conductivity": "0.2",
    "heat-capacity": "1.8",
    "density": "1150",
}
_USUAL_TARGET = {"target-alpha": "95%"}

ANALYZE_KINETICS = Analysis(
    help="Activation energy and a cure model from DSC runs or conversion tables.",
    target="campaign_thermal.kinetics.findings:analyze_kinetics",
    inputs=KineticsInputs,
    tasks=[
        Task(
            "kinetics",
            "From DSC ramps to a cure schedule",
            "First a cure model is fitted to your scans. Then it finds the schedule.",
            button="Fit the cure model",
        )
    ],
    saves=CURE_MODEL,
)
ANALYZE_GEL = Analysis(
    help="The gel point of a rheometer run.",
    target="campaign_thermal.gel.findings:analyze_gel",
    inputs=GelInputs,
    tasks=[Task("gel", "Gel point", "When a curing sample gels in the rheometer.")],
    saves=GEL_POINT,
)
ANALYZE_TG_CURE = Analysis(
    help="Tg against the degree of cure, from measured and simulated points.",
    target="campaign_thermal.tg_cure.findings:analyze_tg_cure",
    inputs=TgCureInputs,
    tasks=[
        Task(
            "tg-cure",
            "Tg against cure",
            "How Tg rises as the resin cures, from partly cured samples.",
            button="Fit the curve",
        )
    ],
    saves=TG_CURVE,
)
ANALYZE_CURE_CYCLE = Analysis(
    help="What an oven schedule does to a resin, and the shortest one that cures it.",
    target="campaign_thermal.cycle.findings:analyze_cure_cycle",
    inputs=CycleInputs,
    tasks=[
        Task(
            "cure-cycle",
            "Find a cure schedule",
            "The shortest way to a degree of cure, with the pot life and the TTT diagram.",
            asks=["target-alpha", "max-temperature"],
            starts_with=_USUAL_TARGET,
            omits=[OWN, PART, THICK_SEARCH],
            button="Find the schedule",
        ),
        Task(
            "own-schedule",
            "What does my schedule reach?",
            "The degree of cure and the Tg after each step of an oven schedule.",
            asks=["schedule", "ramp"],
            needs=["schedule"],
            omits=[SEARCH, PART, THICK_SEARCH],
            button="Work it out",
        ),
        Task(
            "thick-part",
            "Will a thick part overheat?",
            "How hot a casting gets inside, from the heat of its own cure.",
            asks=["schedule", "ramp", "thickness", *_RESIN_IN_AN_OVEN],
            needs=["schedule", "thickness"],
            starts_with=_RESIN_IN_AN_OVEN,
            omits=[SEARCH, THICK_SEARCH],
            button="Work it out",
        ),
        Task(
            "thick-schedule",
            "A schedule for a thick part",
            "The shortest one that keeps its inside below a limit.",
            asks=["target-alpha", "max-temperature", "max-peak", "thickness", *_RESIN_IN_AN_OVEN],
            needs=["thickness"],
            starts_with=_USUAL_TARGET | _RESIN_IN_AN_OVEN,
            omits=[OWN],
            button="Find the schedule",
        ),
    ],
)
GEL = Measurement(
    help="Take the gel time from a rheometer export; repeat it for more specimens.",
    target="campaign_thermal.gel.measure:measure",
    methods=dict.fromkeys(("gel_crossover", "gel_winter_chambon", "gel_viscosity"), "gel_time"),
    options=options_help(GelInputs, "column", "unit", "sheet"),
)
KINETICS = Measurement(
    help="Take Ea or the heat of cure from a set of DSC runs; give it once for each file.",
    target="campaign_thermal.kinetics.measure:measure",
    methods={
        "kinetics_friedman": "ea",
        "kinetics_kissinger": "ea",
        "kinetics_enthalpy": "enthalpy",
    },
    options=DSC_OPTIONS,
)
