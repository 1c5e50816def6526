# Simulated: an aluminium-filled epoxy for casting heated moulds. A mould sets overnight on its
# pattern, is taken off it, and is then post-cured.
materials:
  DGEBA:       {eew: 187, density: 1.16, price: 3.6, viscosity: 11000..14000}
  novolac:     {eew: 175, density: 1.21, price: 9.5, viscosity: 30000..50000}
  TGAP:        {eew: 101, density: 1.22, price: 32, viscosity: 550..850, tg: 230}
  BDDGE:       {eew: 130, density: 1.07, price: 7.4, viscosity: 12..22}
  IPDA:        {ahew: 42.6, density: 0.92, price: 8.5, viscosity: 18, gel_time: 115, tg: 155}
  DMDC:        {ahew: 60, density: 0.945, price: 12, viscosity: 110, gel_time: 330, tg: 172}
  DETDA:       {ahew: 44.6, density: 1.02, price: 9, viscosity: 160, gel_time: 2400, tg: 190}
  aluminium:   {density: 2.7, price: 5.6, particle_um: 40, shape: sphere, conductivity: 205, modulus: 70, cte: 23}
  quartz:      {density: 2.65, price: 0.6, particle_um: 9, shape: ground, conductivity: 8, modulus: 80, cte: 14}
  milled_glass: {density: 2.58, price: 2.6, particle_um: 16, shape: fibre, conductivity: 1.1, modulus: 72, cte: 5.4}
space:
  kind: formulation
  parts:
    resin:    {of: {DGEBA: {}, novolac: {max: 0.6}, TGAP: {max: 0.4}, BDDGE: {max: 0.2}}}
    hardener: {of: {IPDA: {}, DMDC: {}, DETDA: {max: 0.6}}, index: {min: 0.85, max: 1.15}}
    filler:   {of: {aluminium: {}, quartz: {}, milled_glass: {max: 0.25}}, wt_percent: {min: 45, max: 76}}
  variables:
    set_c:  {min: 25, max: 65, step: 5, unit: °C}
    post_c: {min: 120, max: 180, step: 10, unit: °C}
  cure: [{c: set_c, h: 16}, {c: post_c, h: 4}]
bench: {batch_g: 500}
outcomes:
  viscosity: {unit: mPa·s}
  pot_life:  {unit: min}
  tg:        {unit: °C}
  expansion: {unit: ppm/K, property: cte}
  shrinkage: {unit: mm/m}
  demould:   {levels: [cracks, chips, whole], rises_with: [set_c]}
goal:
  viscosity: {max: 25000}
  pot_life: {min: 150}
  tg: {min: 160}
  expansion: {max: 40}
  shrinkage: {max: 1.5}
  demould: {min: whole}
  cost: {max: 6}
