# Simulated: a silica-filled, anhydride-cured glob top for wire-bonded chips on a board. Gel time is
# on a plate at 120 °C. Adhesion is judged after 96 h in a pressure cooker.
materials:
  DGEBF:          {eew: 160, density: 1.19, price: 11, viscosity: 1200..1800}
  cycloaliphatic: {eew: 135, density: 1.17, price: 19, viscosity: 220..300, tg: 200}
  naphthalene:    {eew: 142, density: 1.22, price: 46, viscosity: 25000}
  core_shell:     {eew: 226, density: 1.14, price: 24, viscosity: 11000, contains: {rubber: 25%}}
  MHHPA:          {anhydride_ew: 168, density: 1.16, price: 6.5, viscosity: 50..70, tg: 145}
  DDSA:           {anhydride_ew: 266, density: 1.0, price: 7.8, viscosity: 300..600, tg: 75}
  imidazole:      {density: 0.975, price: 38}
  silane:         {density: 1.07, price: 21, viscosity: 3}
  coarse_silica:  {density: 2.2, price: 7, particle_um: 22, shape: sphere, cte: 0.5}
  fine_silica:    {density: 2.2, price: 24, particle_um: 1.5, shape: sphere, cte: 0.5}
  ground_silica:  {density: 2.2, price: 2.2, particle_um: 9, shape: ground, cte: 0.6, modulus: 73}
space:
  kind: formulation
  parts:
    resin:       {of: {DGEBF: {min: 0.1}, cycloaliphatic: {max: 0.5}, naphthalene: {max: 0.4}, core_shell: {max: 0.5}}}
    hardener:    {of: {MHHPA: {}, DDSA: {max: 0.5}}, index: {min: 0.7, max: 1.05}}
    accelerator: {of: [imidazole], phr: {min: 0.3, max: 2.5}, side: B}
    coupling:    {of: [silane], phr: {min: 0, max: 3}}
    filler:      {of: {coarse_silica: {}, fine_silica: {max: 0.4}, ground_silica: {max: 0.6}}, wt_percent: {min: 58, max: 82}}
  variables:
    cure_c: {min: 120, max: 170, step: 10, unit: °C}
  cure: [{c: 100, h: 0.5}, {c: cure_c, h: 1.5}]
bench: {batch_g: 200}
outcomes:
  viscosity: {unit: mPa·s}
  gel_time:  {unit: min}
  tg:        {unit: °C}
  expansion: {unit: ppm/K, property: cte}
  modulus:   {unit: GPa}
  adhesion:  {levels: [lifts, edges, holds], rises_with: [silane]}
goal:
  viscosity: {max: 40000}
  gel_time: {min: 7, max: 14}
  tg: {min: 130}
  expansion: {max: 25}
  modulus: {max: 12}
  adhesion: {min: holds}
  cost: {max: 11.5}
