# A cast polyurethane elastomer: which formulation has the highest tensile strength,
# at a hardness of 80 to 90 Shore A?
#
#   campaign next polyurethane                        what to weigh
#   campaign record 1 --tensile 24.5 --hardness 84    its results
#   campaign report                                   progress
#
# OH numbers, %NCO and densities are typical of such grades, and ALL PRICES ARE PLACEHOLDERS.
# Put in those of your own lots. Isocyanates are respiratory sensitisers: read the safety data
# sheets, and dry the polyols.

seed: 1   # the same seed and the same results give the same suggestions

# oh_number is in mg KOH/g, densities in g/cm³ and prices per kg.
materials:
  PTMEG-1000:   {oh_number: 112, density: 0.98, price: 5}    # polytetramethylene ether glycol
  PPG-2000:     {oh_number: 56, density: 1.00, price: 3}     # polypropylene glycol
  triol:        {oh_number: 380, density: 1.05, price: 4}    # polyether triol
  butanediol:   {oh_number: 1245, density: 1.02, price: 3}
  bismuth:      {density: 1.15, price: 60}                   # bismuth carboxylate
  TEDA:         {density: 1.03, price: 25}                   # triethylenediamine, in solution
  zeolite:      {density: 2.00, price: 6}                    # takes up moisture
  liquid MDI:   {nco_percent: 29.5, density: 1.22, price: 4} # carbodiimide-modified
  prepolymer:   {nco_percent: 18, density: 1.18, price: 5}   # MDI and polyether

space:
  kind: formulation
  parts:   # in the order of mixing; the first is the base, 100 parts by mass
    polyol:     {of: {PTMEG-1000: {}, PPG-2000: {}, triol: {max: 15%}}}
    extender:   {of: [butanediol], phr: {min: 4, max: 16}}
    drier:      {of: [zeolite], wt_percent: 2}
    catalyst:   {choose: {bismuth: {phr: {min: 0.05, max: 0.2}}, TEDA: {phr: {min: 0.1, max: 0.6}}}}
    # The index is the NCO groups per OH group, counted over the polyols and the extender.
    isocyanate: {of: [liquid MDI, prepolymer], index: {min: 98%, max: 110%}}

bench:
  batch_g: 200      # the mass of one batch
  balance_g: 0.01   # the smallest step your balance shows

outcomes:   # a value outside the plausible range is refused as a typing error
  tensile: {unit: MPa, plausible: [0, 100]}
  hardness: {unit: Shore A, plausible: [0, 100]}

goal: {tensile: max, hardness: [80, 90]}
