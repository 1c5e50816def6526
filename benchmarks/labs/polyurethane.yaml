# Simulated: a soft, flame-retardant polyurethane for potting electronics that work outdoors.
materials:
  castor_oil: {oh_number: 163, density: 0.96, price: 2.3, viscosity: 700, gel_time: 45, tg: 0}
  PPG-2000:   {oh_number: 56, density: 1.0, price: 2.7, viscosity: 330, gel_time: 120, tg: -52}
  triol:      {oh_number: 380, density: 1.03, price: 3.1, viscosity: 370, gel_time: 35, tg: 75}
  butanediol: {oh_number: 1245, density: 1.02, price: 2.9, viscosity: 72}
  phosphate:  {density: 1.2, price: 5.6, viscosity: 45}
  bismuth:    {density: 1.0, price: 22, viscosity: 400}   # a tenth of the carboxylate, in oil
  ATH:        {density: 2.42, price: 1.3, particle_um: 10, shape: ground}
  chalk:      {density: 2.7, price: 0.3, particle_um: 25, shape: ground}
  pMDI:       {nco_percent: 31.5, density: 1.23, price: 2.9, viscosity: 170..250}
  prepolymer: {nco_percent: 16, density: 1.15, price: 4.9, viscosity: 1300}
space:
  kind: formulation
  parts:
    polyol:      {of: {castor_oil: {}, PPG-2000: {max: 0.7}, triol: {max: 0.4}}}
    extender:    {of: [butanediol], phr: {min: 0, max: 8}}
    plasticiser: {of: [phosphate], phr: {min: 0, max: 35}}
    catalyst:    {of: [bismuth], phr: {min: 0.05, max: 1}}
    filler:      {of: [ATH, chalk], wt_percent: {min: 42, max: 80}}
    isocyanate:  {of: [pMDI, prepolymer], index: {min: 0.9, max: 1.15}}
  cure: [{c: 60, h: 16}]
bench: {batch_g: 400}
outcomes:
  viscosity:  {unit: mPa·s}
  gel_time:   {unit: min}
  tg:         {unit: °C}
  hardness:   {unit: Shore A}
  elongation: {unit: "%"}
  flame:      {levels: [burns, V-2, V-0], rises_with: [ATH, phosphate]}
goal:
  viscosity: {max: 6000}
  gel_time: {min: 25, max: 45}
  tg: {max: -15}
  hardness: {min: 70, max: 85}
  elongation: {min: 60}
  flame: {min: V-0}
  cost: {max: 2.2}
