"""Tables of mixtures, as pairs or as blends: those with a measured Tg, and those to predict."""
