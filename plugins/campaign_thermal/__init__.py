"""Instrument exports to results: DMA, DSC, cure kinetics, gel point and Tg against cure."""
