"""How far a model can be trusted, and what the results show. Arrays in, typed values out."""
