# Replace the names and numbers with your own. To use a line that starts with #, delete the #.
# Indent with spaces, and write decimals with a point.

seed: 1   # the same seed and the same results give the same suggestions

space:
  kind: mixture   # shares of the batch's mass, which add up to 1
  components:     # each may have min, max (as 0.25 or 25%) and price (per kg)
    resin_a: {}
    resin_b: {}
    modifier: {max: 30%}
  # additives:                        # the same in every batch
  #   accelerator: {wt_percent: 1}
  # max_components: 2                 # use at most this many at once
  # constraints:
  #   - {sum: [resin_b, modifier], max: 60%}
  # variables:                        # process settings
  #   cure_c: {min: 120, max: 200, step: 5, unit: °C}
  #   catalyst: [none, imidazole]

bench:
  batch_g: 100      # the mass of one batch
  balance_g: 0.01   # the smallest step your balance shows
  min_dose_g: 0     # a component is left out, or gets at least this

outcomes:   # what you measure; a value outside plausible is refused as a typing error
  tg: {unit: °C, plausible: [-50, 300]}

goal: {tg: max}   # or min, or a window such as [80, 100]

# With no phases there are 5 random runs, and then the goal is pursued with no end.
# phases:
#   - {strategy: random, runs: 5}
#   - {strategy: optimize, runs: 25, until: no_gain}
#   - {strategy: random, runs: 5}   # a blind check of the final model
