# Epoxy resin cured with blends of seven amino acids: which blend gives the highest and the
# lowest glass transition (Tg), and which land between 80 and 100 °C?
#
#   campaign next amino_acids       what to mix
#   campaign record 1 --tg 112.4    its result
#   campaign report                 progress
#
# You may edit this file at any time. An edit that would change the meaning of earlier
# results is refused. Lines that start with # are comments.

seed: 1   # the same seed and the same results give the same suggestions

space:
  kind: mixture
  # Each amino acid is first milled into the resin as a masterbatch, and you blend masterbatches.
  # A share is the fraction of epoxy groups that react with that amino acid, not a mass fraction.
  basis: epoxy_groups
  # eew is the epoxy equivalent weight in g/mol. Update it when you open a new lot.
  resin: {name: D.E.R. 331, eew: 187, price: 6}

  # molar_mass is in g/mol. active_h counts the hydrogens that react with epoxy groups.
  # CHECK active_h: it is inferred from the structures and from the range that the source paper
  # gives. Counting every N-H and O-H would give 4 for tryptophan and for tyrosine.
  # ALL PRICES (per kg) ARE PLACEHOLDERS. Put in your own, or delete them.
  components:
    arginine:   {molar_mass: 174.204, active_h: 7, price: 25}
    citrulline: {molar_mass: 175.188, active_h: 6, price: 35}
    gaba:       {molar_mass: 103.121, active_h: 3, price: 25}
    glutamine:  {molar_mass: 146.146, active_h: 5, price: 20}
    # Proline alone cures porous. The cap of one half is our choice, not the paper's.
    proline:    {molar_mass: 115.132, active_h: 2, price: 45, max: 0.5}
    tryptophan: {molar_mass: 204.229, active_h: 3, price: 60}
    tyrosine:   {molar_mass: 181.191, active_h: 3, price: 35}

  additives:   # the same in every batch, as per cent of its whole mass
    DYHARD UR400: {wt_percent: 1, price: 30}

bench:
  batch_g: 100      # the mass of one batch
  balance_g: 0.01   # the smallest step your balance shows
  min_dose_g: 0.2   # a masterbatch is left out, or gets at least this

outcomes:
  # A value outside the plausible range is refused as a typing error.
  tg: {unit: °C, plausible: [-50, 300], method: dma_tan_delta}

# The paper's sequence of 40 runs.
#   random    any blend, all equally likely
#   optimize  the blend most likely to set a record; extremes takes highest and lowest in turn
#   explore   the blend that the model is least sure of
#   steer     varied blends that should land in a window
phases:
  - {strategy: random,   runs: 5}
  - {strategy: optimize, runs: 9, goal: {tg: extremes}}
  - {strategy: explore,  runs: 3}
  - {strategy: optimize, runs: 2, goal: {tg: extremes}}
  - {strategy: explore,  runs: 8}
  - {strategy: optimize, runs: 2, goal: {tg: extremes}}
  - {strategy: steer,    runs: 6, goal: {tg: [80, 100]}}
  - {strategy: random,   runs: 5}   # a blind check of the final model
