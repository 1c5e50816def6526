# Simulated: a toughened two-part epoxy paste for bonding aluminium, pumped through a static mixer.
materials:
  DGEBA:        {eew: 187, density: 1.16, price: 3.6, viscosity: 11000..14000}
  CTBN_adduct:  {eew: 340, density: 1.08, price: 12, viscosity: 190000, contains: {rubber: 40%}}
  core_shell:   {eew: 243, density: 1.12, price: 17, viscosity: 30000, contains: {rubber: 25%}}
  NPGDGE:       {eew: 140, density: 1.06, price: 6.8, viscosity: 15..25}
  polyamide:    {ahew: 97, density: 0.96, price: 5.2, viscosity: 11000, gel_time: 130, tg: 85}
  ether_amine:  {ahew: 55, density: 1.0, price: 14, viscosity: 12, gel_time: 65, tg: 62}
  MXDA:         {ahew: 34, density: 1.05, price: 8.2, viscosity: 7, gel_time: 45, tg: 118}
  chalk:        {density: 2.7, price: 0.4, particle_um: 5, shape: ground, modulus: 70}
  talc:         {density: 2.75, price: 0.9, particle_um: 9, shape: platelet, modulus: 40}
  fumed_silica: {density: 2.2, price: 19, particle_um: 0.014, shape: fumed}
space:
  kind: formulation
  parts:
    resin:      {of: {DGEBA: {min: 0.15}, CTBN_adduct: {max: 0.5}, core_shell: {max: 0.6}, NPGDGE: {max: 0.2}}}
    hardener:   {of: {polyamide: {}, ether_amine: {}, MXDA: {max: 0.6}}, index: {min: 0.8, max: 1.2}}
    filler:     {of: [chalk, talc], wt_percent: {min: 20, max: 68}}
    thixotrope: {of: [fumed_silica], phr: {min: 0, max: 8}}
  variables:
    cure_c: {min: 40, max: 100, step: 10, unit: °C}
  cure: [{c: cure_c, h: 2}]
bench: {batch_g: 100}
outcomes:
  viscosity: {unit: mPa·s}
  pot_life:  {unit: min}
  tg:        {unit: °C}
  lap_shear: {unit: MPa}
  peel:      {unit: N/mm}
  sag:       {levels: [fail, pass], rises_with: [fumed_silica]}
goal:
  viscosity: {max: 70000}
  pot_life: {min: 50}
  tg: {min: 75}
  lap_shear: {min: 24}
  peel: {min: 3.2}
  sag: {min: pass}
  cost: {max: 6.5}
