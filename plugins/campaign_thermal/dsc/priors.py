"""What the DSC analysis believes about polymers and instruments before it sees a curve.

Heights are heat capacities in J/(g K), exotherm up, and distances are in kelvin travelled.
"""

from typing import Literal

import numpy as np
from numpy import inf, log

from campaign_thermal.run import Floats

Kind = Literal["step", "exotherm", "endotherm", "bend", "jump", "start-up"]

# The shapes. Each value of a term (height, centre, log width, form) has a truncated normal prior:
# least, greatest, mean and standard deviation.
_ANY = (-inf, inf, 0, inf)
_SKEW, _TAILS = (-0.9, 0.9, 0.01, 0.3), (0, 4, 0, 1)
_OVERSHOOT, _OVERSHOOT_AT = (0, 4, 0, 0.7), (0.5, 3, 1.5, 0.5)  # in steps, and in widths
SHAPE: dict[Kind, Floats] = {
    "step": np.array(
        [(-2.5, 0, -0.3, 0.25), _ANY, (0, log(12), log(4), 0.45), _OVERSHOOT, _OVERSHOOT_AT]
    ),
    "exotherm": np.array([(0, inf, 0, inf), _ANY, (-1, log(45), log(10), 0.8), _SKEW, _TAILS]),
    "endotherm": np.array([(-inf, 0, 0, inf), _ANY, (-1, log(35), log(4), 0.5), _SKEW, _TAILS]),
    "bend": np.array([(-inf, inf, 0, 0.012), _ANY, (log(4), log(30), log(10), 1)]),
    "jump": np.array([(-inf, inf, 0, 0.1), _ANY, (-2, log(0.8), -1, inf), (-1, 30, 0, 3)]),
    "start-up": np.array([_ANY, _ANY, (-1, log(15), 1, inf)]),
}

# The odds against a term, as penalties on χ²: twice the logarithm of the odds.
PENALTY = {"step": 15, "exotherm": 25, "endotherm": 25, "bend": 12, "jump": 20, "start-up": 8}
EXPECTED_PENALTY = 14  # for a shoulder, or crystallisation between a step and a melt
UNLIKELY_PENALTY = 30  # added in a place where chemistry does not expect the term
SHALLOW_PENALTY = 8  # added for a peak no larger than a glass step, which is the commoner thing
SHALLOW_J_GK = (-0.5, 0.3)  # the heights of such a peak
STRONG_EVIDENCE = 10.0  # a Bayes factor of about 150: what a result needs to be beyond doubt

# The glass transition
LEAST_STEP_J_GK = 0.03  # a laminate with a fifth of resin shows about 0.06
MOST_STEP_J_GK = 1.0
WIDEST_STEP_K = 9.5  # the standard deviation of its slope
LEAST_STEEPNESS_J_GK2 = 0.021  # its height for each kelvin of that width
ENTHALPY_RELAXATION_J_G = 2.5  # the usual heat of an aged glass's overshoot
OVERSHOOT_REACH_K = 25.0  # dips this near count towards that overshoot
GLASS_EXOTHERM_J_GK = 0.1  # a glass does not react, so no higher peak comes before Tg
GLASS_ENDOTHERM_J_GK = 0.2  # nor melt, so no deeper one,
DRYING_WIDTH_K = 12.0  # unless it is this wide, as when it dries

# Cure, melting and decomposition
MAIN_CURE_J_G = 60.0  # after so much heat, the glass that was put in is gone
LEAST_CURE_J_G = 15.0  # of a peak that can tell which way exotherms point,
LEAST_CURE_WIDTH_K = 15.0  # and its width at half height
CURE_CP_SHIFT_J_GK = 0.1  # how far heat capacity usually changes in a cure
RESIDUAL_CURE_PAST_TG_K = 30.0  # a scan that goes this far past Tg would show residual cure
MOST_DIP_J_GK = 0.7  # a dip that a step could make,
COLD_CRYSTALLISATION_K = 35.0  # so far before a melt
WIDEST_MELT_K = 30.0  # at half height
MOST_MELTING_J_G = 400.0
MELT_SHIFT_K = 12.0  # a melt moves this far with the sample's history
DECOMPOSITION_C = 280.0

# The sample
LEAST_CP_J_GK, USUAL_CP_J_GK, MOST_CP_J_GK = 0.2, 1.8, 4.0
TYPICAL_MASS_MG = 10.0  # scales the other priors when no mass is known
SETTLING_J_GK = 0.15  # a pan shifts and a paste settles by this much,
SETTLING_K = 45.0  # as far as this ahead of a strong reaction

# The baseline and the noise, as a Gaussian process
LEAST_NOISE_J_GK = 5e-4
LEAST_WANDER_J_GK = 1.2e-3  # a random walk, over 1 K
WIGGLE_J_GK, WIGGLE_K = 0.025, 14.0  # a squared-exponential part, and its length scale
BOW_J_GK2 = 1.5e-4  # a random walk of the slope, over 1 K
USUAL_RATE_K_MIN = 4.0  # on a slower ramp, the wiggle and the bow grow
SHAPE_ERROR_K, SHAPE_ERROR_REACH_K = 0.35, 8.0  # a flank may lie this far off, for this long
FLANK_WANDER_K = 0.08  # the baseline wanders more under a flank, as heat capacity changes
LEAST_PEAK_J_GK, LEAST_PEAK_J_G = 0.12, 1.0  # real baselines wander by this much,
MOST_BOW_J_GK = 0.7  # and bow by this much
PLAIN_PEAK_J_GK = 3.0  # a peak this high needs no second opinion
GLITCH_K = 0.8  # a change over so short a distance is the instrument's

# The furnace
START_UP_S = {"heating": 180.0, "cooling": 180.0, "isothermal": 30.0}  # the longest transient
JOLT_S = 20.0  # a transient is at its steepest this soon after the programme changes
RINGING_S = 180.0  # a furnace that has rushed to its temperature overshoots for this long,
RINGING_SHARE = 0.04  # by this share of the heat; an early peak with more is a reaction
WARMING_S = 45.0  # how long a lagging sample is hot enough to cure
LEAST_HOLD_HEAT_J_G = 10.0  # less is within the lag at the start of a hold
