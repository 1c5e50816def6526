# Simulated: a heat-conducting, flame-retardant epoxy for potting a power supply in an aluminium case.
materials:
  DGEBA:          {eew: 186, density: 1.16, price: 3.6, viscosity: 10000..12000}
  HDDGE:          {eew: 150, density: 1.06, price: 7.6, viscosity: 15..25}
  PPGDGE:         {eew: 320, density: 1.06, price: 8.4, viscosity: 60..70}
  D-230:          {ahew: 60, density: 0.95, price: 6.4, viscosity: 9.5, gel_time: 280, tg: 90}
  amidoamine:     {ahew: 93, density: 0.95, price: 5.4, viscosity: 250..500, gel_time: 130, tg: 60}
  TETA:           {ahew: 24.4, density: 0.98, price: 7.2, viscosity: 25, gel_time: 30, tg: 120}
  round_alumina:  {density: 3.85, price: 4.8, particle_um: 45, shape: sphere, conductivity: 30, cte: 7.5}
  fine_alumina:   {density: 3.95, price: 2.3, particle_um: 3, shape: ground, conductivity: 30, cte: 7.5}
  ATH:            {density: 2.42, price: 1.1, particle_um: 14, shape: ground, conductivity: 10}
  boron_nitride:  {density: 2.25, price: 48, particle_um: 12, shape: platelet, conductivity: 120}
  dispersant:     {density: 1.16, price: 19, viscosity: 1500}
space:
  kind: formulation
  parts:
    resin:    {of: {DGEBA: {}, HDDGE: {max: 0.3}, PPGDGE: {max: 0.3}}}
    hardener: {of: {D-230: {}, amidoamine: {}, TETA: {max: 0.4}}, index: {min: 0.85, max: 1.15}}
    additive: {of: [dispersant], phr: {min: 0, max: 3}}
    filler:   {of: {round_alumina: {}, fine_alumina: {max: 0.5}, ATH: {}, boron_nitride: {max: 0.08}}, wt_percent: {min: 58, max: 84}}
  variables:
    cure_c: {min: 40, max: 100, step: 10, unit: °C}
  cure: [{c: cure_c, h: 3}]
bench: {batch_g: 300}
outcomes:
  viscosity: {unit: mPa·s}
  gel_time:  {unit: min}
  tg:        {unit: °C}
  k:         {unit: W/(m·K), property: conductivity}
  lap_shear: {unit: MPa}
  flame:     {levels: [burns, V-1, V-0], rises_with: [ATH]}
goal:
  viscosity: {max: 25000}
  gel_time: {min: 60, max: 240}
  tg: {min: 50}
  k: {min: 1.0}
  lap_shear: {min: 8}
  flame: {min: V-0}
  cost: {max: 4.5}
