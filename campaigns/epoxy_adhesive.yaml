# A toughened two-part epoxy adhesive: which formulation has the highest lap shear strength,
# with a Tg of at least 90 °C?
#
#   campaign next epoxy_adhesive               what to weigh
#   campaign record 1 --shear 21.4 --tg 96     its results
#   campaign report                            progress
#
# Equivalent weights and densities are typical of such grades, and ALL PRICES ARE PLACEHOLDERS.
# Put in those of your own lots, and read each safety data sheet, before you mix anything.

seed: 1   # the same seed and the same results give the same suggestions

# eew and ahew are in g/eq, densities in g/cm³ and prices per kg. For a new lot, change the
# equivalent weight and the lot: earlier runs keep theirs.
materials:
  DGEBA:   {eew: 187, density: 1.16, price: 4}    # liquid bisphenol A resin
  novolac: {eew: 175, density: 1.20, price: 11}   # epoxy phenol novolac
  diluent: {eew: 130, density: 1.07, price: 7}    # butanediol diglycidyl ether
  rubber:  {density: 1.10, price: 15}             # core-shell particles
  silica:  {density: 2.20, price: 2}
  IPDA:    {ahew: 42.6, density: 0.92, price: 8}  # isophorone diamine
  D-230:   {ahew: 60, density: 0.95, price: 9}    # polyetheramine
  DMP-30:  {density: 0.97, price: 14}             # tertiary amine
  2E4MI:   {density: 0.98, price: 40}             # imidazole

space:
  kind: formulation
  parts:   # in the order of mixing; the first is the base, 100 parts by mass
    resin:       {of: {DGEBA: {min: 50%}, novolac: {}, diluent: {max: 20%}}}
    toughener:   {of: [rubber], phr: {min: 5, max: 20}, optional: true}
    filler:      {of: [silica], wt_percent: 20}
    # The index is the amine hydrogens per epoxy group.
    hardener:    {of: [IPDA, D-230], index: {min: 0.85, max: 1.1}}
    accelerator: {choose: {DMP-30: {phr: {min: 1, max: 3}}, 2E4MI: {phr: {min: 0.3, max: 1.5}}}, side: B}
  variables:
    cure_c: {min: 60, max: 140, step: 10, unit: °C}

bench:
  batch_g: 50       # the mass of one batch
  balance_g: 0.01   # the smallest step your balance shows
  min_dose_g: 0.05  # a material is left out, or gets at least this

outcomes:   # a value outside the plausible range is refused as a typing error
  shear: {unit: MPa, plausible: [0, 80]}
  tg: {unit: °C, plausible: [0, 250]}

goal: {shear: max, tg: {min: 90}}
