# Simulated: a soft, heat-conducting polyurethane, dispensed between battery cells and their cooling
# plate. It fails the bleed test if it stains filter paper in a week under load at 70 °C.
materials:
  PPG-1000:      {oh_number: 112, density: 1.0, price: 2.6, viscosity: 140..160}
  PPG_triol:     {oh_number: 56, density: 1.01, price: 2.5, viscosity: 450..550}
  castor_oil:    {oh_number: 163, density: 0.96, price: 2.3, viscosity: 600..800}
  adipate:       {density: 0.92, price: 3.2, viscosity: 19}
  dispersant:    {density: 1.05, price: 18}
  tin:           {density: 0.94, price: 6, viscosity: 20}   # a fiftieth of the dilaurate, in adipate
  coarse_ATH:    {density: 2.42, price: 1.2, particle_um: 55, shape: ground, conductivity: 10}
  fine_ATH:      {density: 2.42, price: 1.7, particle_um: 2.5, shape: ground}
  round_alumina: {density: 3.85, price: 5.2, particle_um: 70, shape: sphere, conductivity: 30}
  fine_alumina:  {density: 3.95, price: 2.4, particle_um: 4, shape: ground, conductivity: 30}
  HDI_trimer:    {nco_percent: 23, density: 1.16, price: 8.5, viscosity: 900..1500}
  prepolymer:    {nco_percent: 12.5, density: 1.1, price: 9.8, viscosity: 4000}
space:
  kind: formulation
  parts:
    polyol:      {of: {PPG-1000: {}, PPG_triol: {}, castor_oil: {max: 0.5}}}
    plasticiser: {of: [adipate], phr: {min: 0, max: 70}}
    wetting:     {of: [dispersant], phr: {min: 1, max: 8}}
    catalyst:    {of: [tin], phr: {min: 0.5, max: 5}}
    filler:      {of: {coarse_ATH: {}, fine_ATH: {max: 0.3}, round_alumina: {max: 0.7}, fine_alumina: {max: 0.4}}, wt_percent: {min: 77, max: 89}}
    isocyanate:  {of: [HDI_trimer, prepolymer], index: {min: 0.7, max: 1.1}}
  cure: [{c: 23, h: 168}]
bench: {batch_g: 500}
outcomes:
  viscosity: {unit: mPa·s}
  pot_life:  {unit: min}
  k:         {unit: W/(m·K), property: conductivity}
  hardness:  {unit: Shore A}
  lap_shear: {unit: MPa}
  bleed:     {levels: [fail, pass], falls_with: [adipate]}
goal:
  viscosity: {max: 150000}
  pot_life: {min: 30, max: 70}
  k: {min: 1.8}
  hardness: {max: 70}
  lap_shear: {min: 0.5}
  bleed: {min: pass}
  cost: {max: 3.3}
