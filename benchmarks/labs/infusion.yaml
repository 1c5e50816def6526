# Simulated: an epoxy for the vacuum infusion of a boat's hull, cured in a heated mould.
materials:
  DGEBA:       {eew: 185, density: 1.16, price: 3.6, viscosity: 9000..12000}
  DGEBF:       {eew: 168, density: 1.19, price: 6.2, viscosity: 3500}
  novolac:     {eew: 176, density: 1.21, price: 9.5, viscosity: 35000}
  BDDGE:       {eew: 130, density: 1.07, price: 7.4, viscosity: 12..22}
  cresyl_ether: {eew: 182, density: 1.08, price: 5, viscosity: 8}
  D-230:       {ahew: 60, density: 0.95, price: 6.4, viscosity: 9.5, gel_time: 300, tg: 90}
  IPDA:        {ahew: 42.6, density: 0.92, price: 8.5, viscosity: 18, gel_time: 115, tg: 155}
  AEP:         {ahew: 43, density: 0.98, price: 5.8, viscosity: 14, gel_time: 20, tg: 115}
  DMP-30:      {density: 0.97, price: 12, viscosity: 200}
space:
  kind: formulation
  parts:
    resin:       {of: {DGEBA: {min: 0.2}, DGEBF: {max: 0.6}, novolac: {max: 0.35}, BDDGE: {max: 0.25}, cresyl_ether: {max: 0.2}}}
    hardener:    {of: {D-230: {}, IPDA: {}, AEP: {max: 0.3}}, index: {min: 0.8, max: 1.15}}
    accelerator: {of: [DMP-30], phr: {min: 0, max: 3}, side: B}
  variables:
    cure_c: {min: 50, max: 90, step: 5, unit: °C}
    cure_h: {min: 2, max: 10, step: 1, unit: h}
  cure: [{c: cure_c, h: cure_h}]
bench: {batch_g: 200}
outcomes:
  viscosity:  {unit: mPa·s}
  gel_time:   {unit: min}
  tg:         {unit: °C}
  modulus:    {unit: GPa}
  elongation: {unit: "%"}
  surface:    {levels: [tacky, hazy, clear], rises_with: [DMP-30]}
goal:
  viscosity: {max: 500}
  gel_time: {min: 80}
  tg: {min: 72}
  modulus: {min: 2.9}
  elongation: {min: 5}
  surface: {min: clear}
  cost: {max: 6.2}
