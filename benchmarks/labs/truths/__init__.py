"""What really happens in each simulated lab. Whoever works on the models should not read on.

Each module has `truth(grams, settings)`, on arrays. It gives every outcome, and `paste`. A rating
is a number whose whole part is the position of its level. `NOISE` has each outcome's standard
deviation, as an absolute part and a relative one.
"""
