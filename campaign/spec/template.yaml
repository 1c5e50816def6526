# Replace the names and numbers with your own. To use a line that starts with #, delete the #.
# Indent with spaces, and write decimals with a point.

seed: 1   # the same seed and the same results give the same suggestions

# A material reacts if it has eew, ahew, anhydride_ew, oh_number or nco_percent.
# Copy in what else its data sheet says, and the first runs are aimed with it: density, viscosity,
# gel_time, tg, particle_um. A unit or a range is fine: viscosity: 11-14 Pa·s.
# It may also have a price (per kg), a lot and a smiles.
# For a shelf that several campaigns share, give a path in place of this list, such as shelf.xlsx.
materials:
  resin_a: {eew: 187}
  resin_b: {eew: 175}
  amine_a: {ahew: 42.6}
  amine_b: {ahew: 60}
  rubber: {}
  silica: {}
  catalyst_a: {}
  catalyst_b: {}

space:
  kind: formulation
  # List the parts in the order of mixing. The first is the base, 100 parts by mass.
  # A part is a blend (of) or exactly one of several (choose). Its amount is in phr (per hundred
  # of the base), in wt_percent (of the batch), or an index (active hydrogens per epoxy group).
  # An amount is a number, a range or a list.
  parts:
    resin: {of: {resin_a: {min: 50%}, resin_b: {}}}
    toughener: {of: [rubber], phr: {min: 5, max: 20}, optional: true}
    # filler: {of: [silica], wt_percent: 30}
    hardener: {of: [amine_a, amine_b], index: {min: 0.85, max: 1.1}}
    # accelerator: {choose: [catalyst_a, catalyst_b], phr: [0.5, 1, 2], side: B}
  # mix_ratio: {mass: 2..5}   # side A over side B; or by volume, with every density
  # constraints:
  #   - {at_most: 1, of: [resin_b, rubber]}
  #   - {sum: [rubber, silica], max: 40, in: wt_percent}
  # variables:                        # process settings
  #   cure_c: {min: 120, max: 200, step: 5, unit: °C}

bench:
  batch_g: 100      # the mass of one batch
  balance_g: 0.01   # the smallest step your balance shows
  min_dose_g: 0.1   # a material is left out, or gets at least this

outcomes:   # what you measure; a value outside plausible is refused as a typing error
  tg: {unit: °C, plausible: [-50, 300]}
  # tack: {levels: [wet, tacky, dry]}   # a rating, lowest first

goal: {tg: max}   # or min, or a window such as [80, 100]

# learn_from: [last_year.yaml, supplier.xlsx]   # earlier results, for a head start

# With no phases, 5 runs cover the space, and then the goal is pursued with no end.
# phases:
#   - {strategy: random, runs: 5}
#   - {strategy: optimize, runs: 25, until: no_gain}
#   - {strategy: random, runs: 5}   # a blind check of the final model
