"""The DMA and DSC analyses and measurements, as the entry points name them."""

from campaign.plugin import Analysis, Measurement, Task, options_help
from campaign_thermal.dma.inputs import DmaInputs
from campaign_thermal.dsc.inputs import DscInputs

_READING = ("segment", "rate", "column", "unit", "sheet")
DSC_OPTIONS = options_help(
    DscInputs, "limits", "baseline", "blank", "mass", "exotherm", "hold", *_READING
)

ANALYZE_DMA = Analysis(
    "Tg, moduli and crosslink density from DMA exports.",
    "campaign_thermal.dma.findings:analyze_dma",
    DmaInputs,
    [Task("dma", "Tg from a DMA sweep", "With the moduli and the crosslink density.")],
)
ANALYZE_DSC = Analysis(
    "Glass transition, cure exotherm and degree of cure from DSC exports.",
    "campaign_thermal.dsc.findings:analyze_dsc",
    DscInputs,
    [
        Task(
            "dsc",
            "Tg and residual cure from a DSC scan",
            "The glass transition, the heat that is left, and how far the sample has cured.",
            asks=["total-heat"],
        )
    ],
)
DMA = Measurement(
    "Take Tg or the moduli from a DMA export; repeat it for more specimens.",
    "campaign_thermal.dma.measure:measure",
    methods={
        "dma_tan_delta": "tg",
        "dma_loss_peak": "tg",
        "dma_onset": "tg",
        "dma_inflection": "tg",
        "dma_glassy_modulus": "glassy_modulus",
        "dma_rubbery_modulus": "rubbery_modulus",
        "dma_crosslink_density": "crosslink_density",
    },
    options=options_help(
        DmaInputs, "window", "frequency", "glassy-at", "rubbery-at", "modulus", *_READING
    ),
    check_specimens="campaign_thermal.dma.measure:check_specimens",
)
DSC = Measurement(
    "Take Tg or the heat of cure from a DSC export; repeat it for more specimens.",
    "campaign_thermal.dsc.measure:measure",
    methods={
        "dsc_midpoint": "tg",
        "dsc_onset": "tg",
        "dsc_inflection": "tg",
        "dsc_second_heating": "tg",
        "dsc_cooling": "tg",
        "dsc_reversing": "tg",
        "dsc_enthalpy": "enthalpy",
    },
    options=options_help(DscInputs, "window") | DSC_OPTIONS,
)
