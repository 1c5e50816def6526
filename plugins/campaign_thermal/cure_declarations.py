"""Entry points for cure kinetics, the gel point, Tg against cure and cure cycles."""

from campaign.plugin import Command, Measurement
from campaign_thermal.declarations import DSC_OPTIONS, READ_OPTIONS

ANALYZE_KINETICS = Command(
    help="Activation energy and a cure model from DSC runs or conversion tables.",
    target="campaign_thermal.kinetics.command:analyze_kinetics",
)
ANALYZE_GEL = Command(
    help="The gel point of a rheometer run.",
    target="campaign_thermal.gel.command:analyze_gel",
)
ANALYZE_TG_CURE = Command(
    help="Tg against the degree of cure, from measured and simulated points.",
    target="campaign_thermal.tg_cure.command:analyze_tg_cure",
)
ANALYZE_CURE_CYCLE = Command(
    help="What an oven schedule does to a resin, and the shortest one that cures it.",
    target="campaign_thermal.cycle.command:analyze_cure_cycle",
)
GEL = Measurement(
    help="Take the gel time from a rheometer export; repeat it for more specimens.",
    target="campaign_thermal.gel.measure:measure",
    methods=dict.fromkeys(("gel_crossover", "gel_winter_chambon", "gel_viscosity"), "gel_time"),
    options={name: READ_OPTIONS[name] for name in ("column", "unit", "sheet")},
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
