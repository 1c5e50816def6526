# A rigid polyurethane. Run it with: campaign md run polyurethane.yaml
monomers:
  MDI: {smiles: "O=C=Nc1ccc(Cc2ccc(N=C=O)cc2)cc1"}
  # Glycerol with four propylene oxide units, 324 g/mol: 46 parts by weight to 54 of MDI.
  triol: {smiles: "CC(O)COCC(COCC(C)OCC(C)O)OCC(C)O"}
ratio: 1.0            # isocyanate groups per hydroxyl
cure: [0, 0.5, 0.9]   # the degrees of cure at which to find Tg
preset: screen        # smoke, screen or production
# protocol: {cure_k: 373}          # to cure at 100 °C instead of 500 K
# tg: {by: volume, leg: heating}   # to read Tg from specific volume, on heating
