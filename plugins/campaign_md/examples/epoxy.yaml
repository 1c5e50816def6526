# Bisphenol A epoxy with an aromatic amine. Run it with: campaign md run epoxy.yaml
monomers:
  DGEBA: {smiles: "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"}
  DDM: {smiles: "Nc1ccc(Cc2ccc(N)cc2)cc1"}
ratio: 1.0            # epoxy groups per amine hydrogen
cure: [0, 0.5, 0.9]   # the degrees of cure at which to find Tg
preset: screen        # smoke, screen or production
protocol:             # changes to the preset
  hot_k: 700          # the scan must pass Tg by 150 K or so at both ends
