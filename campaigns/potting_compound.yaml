# A two-part epoxy potting compound for cartridges: which formulation meets the customer's
# specification, and what does it cost a litre?
#
#   campaign next potting_compound --batch 4       what to weigh, side A and then side B
#   campaign record 1 --viscosity 9400 --k 1.1     its results
#   campaign report                                progress
#
# ALL FIGURES ARE TYPICAL of such grades, and are from no maker's data sheet. ALL PRICES ARE
# PLACEHOLDERS. Put in those of your own lots, and read each safety data sheet, before you mix.

seed: 1   # the same seed and the same results give the same suggestions

# Without a unit, eew and ahew are in g/eq, density in g/cm³, price per kg, viscosity in mPa·s,
# gel_time in minutes, tg in °C and conductivity in W/(m·K). A range counts as its middle.
materials:
  DGEBA:   {eew: 185-192, density: 1.16, price: 4, viscosity: 11-14 Pa·s}   # liquid resin
  BDDGE:   {eew: 130, density: 1.07, price: 7, viscosity: 10-20}            # diluent
  tough:   {eew: 305, density: 1.09, price: 15, viscosity: 70 Pa·s, contains: {rubber: 38%}}
  D-230:   {ahew: 60, density: 0.95, price: 7, viscosity: 9, gel_time: 300, tg: 90}
  IPDA:    {ahew: 42.6, density: 0.92, price: 8, viscosity: 18, gel_time: 110, tg: 155}
  alumina: {density: 3.9, price: 3.5, particle_um: 40, shape: sphere, conductivity: 30}
  ATH:     {density: 2.42, price: 1.2, particle_um: 15, shape: ground, conductivity: 10}

space:
  kind: formulation
  mix_ratio: {volume: [4, 2]}   # side A over side B; the first that the run can have
  parts:   # the first is the base, 100 parts by mass
    resin:    {of: {DGEBA: {}, BDDGE: {max: 20%}, tough: {max: 40%}}}
    hardener: {of: [D-230, IPDA], index: 0.9..1.1}
    # The filler is shared between the sides, so that the ratio holds.
    filler:   {of: [alumina, ATH], vol_percent: 30..55, side: both}
  variables:
    cure_c: {min: 60, max: 120, step: 10, unit: °C}
    cure_h: {values: [1, 2, 4], unit: h}
  cure: [{c: cure_c, h: cure_h}]

quantities:   # computed for every run, and never measured
  rubber_percent: 100 * by_mass(rubber)

bench:
  batch_g: 200      # the mass of one batch, both sides together
  balance_g: 0.01   # the smallest step your balance shows

# viscosity and tg start from their mixing laws, by their names. 'property' does that for any name.
outcomes:
  viscosity: {unit: mPa·s}
  k: {unit: W/(m·K), property: conductivity}
  tg: {unit: °C}
  shock: {levels: [fail, pass], rises_with: [rubber]}   # thermal shock; results may overturn this

goal: {viscosity: ..12000, k: 1.0.., tg: 85.., shock: pass, cost_per_l: ..9}
