# Simulated: a filled epoxy for casting round the copper of a small transformer.
materials:
  DGEBA:        {eew: 187, density: 1.16, price: 3.6, viscosity: 11000..14000}
  DGEBF:        {eew: 168, density: 1.19, price: 6.2, viscosity: 3500}
  alkyl_ether:  {eew: 287, density: 0.89, price: 5.2, viscosity: 8}
  core_shell:   {eew: 275, density: 1.10, price: 15, viscosity: 45000, contains: {rubber: 33%}}
  IPDA:         {ahew: 42.6, density: 0.92, price: 8.5, viscosity: 18, gel_time: 115, tg: 155}
  D-400:        {ahew: 115, density: 0.97, price: 7, viscosity: 22, gel_time: 480, tg: 50}
  quartz:       {density: 2.65, price: 0.6, particle_um: 16, shape: ground, conductivity: 8, cte: 14}
  fused_silica: {density: 2.2, price: 4.4, particle_um: 30, shape: sphere, conductivity: 1.4, cte: 0.5}
  alumina:      {density: 3.95, price: 2.9, particle_um: 5, shape: ground, conductivity: 30, cte: 7.5}
  wollastonite: {density: 2.85, price: 1.1, particle_um: 12, shape: fibre, conductivity: 2.7, cte: 6.5}
space:
  kind: formulation
  parts:
    resin:    {of: {DGEBA: {}, DGEBF: {max: 0.6}, alkyl_ether: {max: 0.25}, core_shell: {max: 0.4}}}
    hardener: {of: {IPDA: {min: 0.3}, D-400: {}}, index: {min: 0.85, max: 1.15}}
    filler:   {of: {quartz: {}, fused_silica: {}, alumina: {}, wollastonite: {max: 0.4}}, wt_percent: {min: 50, max: 82}}
  variables:
    cure_c: {min: 60, max: 140, step: 10, unit: °C}
  cure: [{c: cure_c, h: 4}]
bench: {batch_g: 400}
outcomes:
  viscosity: {unit: mPa·s}
  pot_life:  {unit: min}
  tg:        {unit: °C}
  k:         {unit: W/(m·K), property: conductivity}
  expansion: {unit: ppm/K, property: cte}
  cycling:   {levels: [fail, pass], rises_with: [rubber]}
goal:
  viscosity: {max: 25000}
  pot_life: {min: 90}
  tg: {min: 75}
  k: {min: 0.8}
  expansion: {max: 38}
  cycling: {min: pass}
  cost: {max: 3.9}
