"""The DMA and DSC commands and measurements, as the entry points name them."""

from campaign.plugin import Command, Measurement

READ_OPTIONS = {
    "column": "Where signals are in an instrument file: temperature=Ts,heat_flow=3.",
    "unit": "Units that an instrument file does not state: time=min,heat_flow=mW.",
    "sheet": "The sheet or named result to read.",
    "segment": "The leg of the temperature programme to use.",
    "rate": "The heating rate in K/min, if the file has no time column.",
}
DSC_OPTIONS = READ_OPTIONS | {
    "mass": "The DSC sample's mass in mg.",
    "exotherm": "Which way released heat points in the file: up or down.",
    "hold": "The temperature of an isotherm in °C, if the file has no such column.",
    "baseline": "Under an exotherm: conversion (weighted) or straight.",
    "limits": "Integrate LOW..HIGH: °C on a ramp, minutes into a hold.",
    "blank": "A DSC run of the same programme to subtract.",
}

ANALYZE_DMA = Command(
    "Tg, moduli and crosslink density from DMA exports.",
    "campaign_thermal.dma.command:analyze_dma",
)
ANALYZE_DSC = Command(
    "Glass transition, cure exotherm and degree of cure from DSC exports.",
    "campaign_thermal.dsc.command:analyze_dsc",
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
    options=READ_OPTIONS
    | {
        "frequency": "Use the DMA frequency nearest this, in Hz (default 1).",
        "window": "Look for Tg only from LOW..HIGH, in °C.",
        "modulus": "Whether a DMA file holds E′ or G′: tensile or shear.",
        "glassy-at": "Read the glassy modulus at this temperature, in °C.",
        "rubbery-at": "Read the rubbery modulus at this temperature, in °C.",
    },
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
    options=DSC_OPTIONS | {"window": "Take Tg from the step between LOW..HIGH, in °C."},
)
