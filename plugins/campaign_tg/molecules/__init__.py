"""From a structure to numbers. RDKit and Mordred are imported only for an uncached molecule."""
