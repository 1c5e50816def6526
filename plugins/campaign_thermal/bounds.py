"""What a user may give, and what a saved model may hold."""

TEMPERATURE_BOUNDS_C = (-200.0, 600.0)  # of an oven or a Tg
HEAT_BOUNDS_J_G = (0.1, 5000.0)  # of a full cure
LAMBDA_BOUNDS = (0.02, 5.0)  # DiBenedetto's
GEL_ALPHA_BOUNDS = (0.001, 0.999)
HIGHEST_TARGET_ALPHA = 0.9999
ROOM_C = 25.0
