# Simulated: a self-levelling epoxy floor for an unheated warehouse. Hardness is after a day at
# 12 °C, when a drop of water is also left on it to see what mark it makes. Wear is by Taber's wheel.
materials:
  DGEBA:          {eew: 187, density: 1.16, price: 3.4, viscosity: 11000..14000}
  DGEBF:          {eew: 170, density: 1.19, price: 5.6, viscosity: 3000..5000}
  alkyl_ether:    {eew: 290, density: 0.89, price: 4.8, viscosity: 5..10}
  IPDA:           {ahew: 42.6, density: 0.92, price: 8.2, viscosity: 18, gel_time: 115, tg: 155}
  MXDA:           {ahew: 34, density: 1.05, price: 7.4, viscosity: 7, gel_time: 45}
  phenalkamine:   {ahew: 125, density: 0.99, price: 6.3, viscosity: 1500..3000, gel_time: 40}
  benzyl_alcohol: {density: 1.045, price: 2.6, viscosity: 6}
  salicylic_acid: {density: 1.44, price: 5.5}
  quartz_flour:   {density: 2.65, price: 0.45, particle_um: 20, shape: ground}
  sand:           {density: 2.65, price: 0.18, particle_um: 200, shape: ground}
  baryte:         {density: 4.3, price: 0.6, particle_um: 8, shape: ground}
space:
  kind: formulation
  parts:
    resin:       {of: {DGEBA: {min: 0.25}, DGEBF: {max: 0.5}, alkyl_ether: {max: 0.25}}}
    hardener:    {of: {IPDA: {}, MXDA: {max: 0.6}, phenalkamine: {max: 0.7}}, index: {min: 0.85, max: 1.15}}
    modifier:    {of: [benzyl_alcohol], phr: {min: 0, max: 25}, side: B}
    accelerator: {of: [salicylic_acid], phr: {min: 0, max: 3}, side: B}
    filler:      {of: {quartz_flour: {}, sand: {max: 0.7}, baryte: {max: 0.5}}, wt_percent: {min: 52, max: 85}}
  cure: [{c: 23, h: 168}]
bench: {batch_g: 500}
outcomes:
  viscosity:  {unit: mPa·s}
  pot_life:   {unit: min}
  hardness:   {unit: Shore D}
  strength:   {unit: MPa}
  wear:       {unit: mg}
  water_spot: {levels: [white, dull, faint, unmarked], falls_with: [MXDA]}
goal:
  viscosity: {max: 5000}
  pot_life: {min: 30}
  hardness: {min: 55}
  strength: {min: 65}
  wear: {max: 85}
  water_spot: {min: faint}
  cost: {max: 2}
