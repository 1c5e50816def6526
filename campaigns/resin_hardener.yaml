# Which resin and hardener give the highest Tg? 16 resins and 19 hardeners make 304 pairs;
# this plan mixes 30 of them.
#
#   campaign next resin_hardener     what to mix, in grams and phr
#   campaign record 1 --tg 152.5     its result
#   campaign report                  progress, and a map of measured and predicted Tg
#
# Before you start: delete what is not on your shelf, add what is, and put in the equivalent
# weights of your own lots. Read each safety data sheet: several of these are sensitisers or
# carcinogens, and the aliphatic amines can run away in a large or warm batch.

seed: 1                    # the same seed and results give the same suggestions

space:
  kind: pairs              # one resin with one hardener, mixed stoichiometrically
  featurizer: mordred      # learns from the structures, so it can judge a molecule not yet tried

  # smiles: the main molecule in the product. Or give a file: `structure: my_resin.mol2`.
  # eew: grams per mole of epoxy groups. These are round values typical of commercial grades,
  # not of your lot. Without one, the pure structure's is used.
  resins:
    DGEBA:                 # bisphenol A diglycidyl ether
      smiles: "CC(C)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
      eew: 187
    DGEBF:                 # bisphenol F diglycidyl ether
      smiles: "C(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
      eew: 168
    EPN:                   # epoxy phenol novolac, as its three-ring member
      smiles: "C1OC1COc1ccccc1Cc1cccc(Cc2ccccc2OCC2CO2)c1OCC1CO1"
      eew: 175
    TMBP:                  # tetramethylbiphenyl diglycidyl ether
      smiles: "Cc1cc(-c2cc(C)c(OCC3CO3)c(C)c2)cc(C)c1OCC1CO1"
      eew: 186
    DGEN:                  # 1,6-naphthalenediol diglycidyl ether
      smiles: "C1OC1COc1ccc2c(OCC3CO3)cccc2c1"
      eew: 142
    RDGE:                  # resorcinol diglycidyl ether
      smiles: "C1OC1COc1cccc(OCC2CO2)c1"
      eew: 118
    THPM-TGE:              # tris(4-hydroxyphenyl)methane triglycidyl ether
      smiles: "C(c1ccc(OCC2CO2)cc1)(c1ccc(OCC2CO2)cc1)c1ccc(OCC2CO2)cc1"
      eew: 160
    TGDDM:                 # tetraglycidyl-4,4'-diaminodiphenylmethane
      smiles: "C(c1ccc(N(CC2CO2)CC2CO2)cc1)c1ccc(N(CC2CO2)CC2CO2)cc1"
      eew: 113
    TGPAP:                 # triglycidyl-p-aminophenol
      smiles: "C1OC1COc1ccc(N(CC2CO2)CC2CO2)cc1"
      eew: 101
    TGMAP:                 # triglycidyl-m-aminophenol
      smiles: "C1OC1COc1cccc(N(CC2CO2)CC2CO2)c1"
      eew: 106
    TGMXDA:                # tetraglycidyl-m-xylylenediamine
      smiles: "C1OC1CN(CC1CO1)Cc1cccc(CN(CC2CO2)CC2CO2)c1"
      eew: 100
    HDGEBA:                # hydrogenated bisphenol A diglycidyl ether
      smiles: "CC(C)(C1CCC(OCC2CO2)CC1)C1CCC(OCC2CO2)CC1"
      eew: 210
    DGHHP:                 # diglycidyl hexahydrophthalate
      smiles: "O=C(OCC1CO1)C1CCCCC1C(=O)OCC1CO1"
      eew: 170
    BDDGE:                 # 1,4-butanediol diglycidyl ether
      smiles: "C1OC1COCCCCOCC1CO1"
      eew: 125
    NPGDGE:                # neopentyl glycol diglycidyl ether
      smiles: "CC(C)(COCC1CO1)COCC1CO1"
      eew: 140
    TMPTGE:                # trimethylolpropane triglycidyl ether
      smiles: "CCC(COCC1CO1)(COCC1CO1)COCC1CO1"
      eew: 140

  # ahew: grams that react with one mole of epoxy groups. Without one it is counted from the
  # structure: each N-H of an amine, or each anhydride ring.
  hardeners:
    DETA:                  # diethylenetriamine
      smiles: "NCCNCCN"
    TETA:                  # triethylenetetramine
      smiles: "NCCNCCNCCN"
    AEP:                   # N-aminoethylpiperazine
      smiles: "NCCN1CCNCC1"
    D230:                  # polyetheramine of about 230 g/mol, as a typical chain
      smiles: "CC(N)COCC(C)OCC(C)OCC(C)N"
      ahew: 60
    D400:                  # polyetheramine of about 430 g/mol, as a typical chain
      smiles: "CC(N)COCC(C)OCC(C)OCC(C)OCC(C)OCC(C)OCC(C)N"
      ahew: 115
    T403:                  # three-armed polyetheramine of about 440 g/mol, as a typical molecule
      smiles: "CCC(COCC(C)N)(COCC(C)OCC(C)N)COCC(C)OCC(C)N"
      ahew: 81
    IPDA:                  # isophorone diamine
      smiles: "CC1(C)CC(N)CC(C)(CN)C1"
    PACM:                  # 4,4'-diaminodicyclohexylmethane
      smiles: "NC1CCC(CC2CCC(N)CC2)CC1"
    MACM:                  # 3,3'-dimethyl-4,4'-diaminodicyclohexylmethane
      smiles: "CC1CC(CC2CCC(N)C(C)C2)CCC1N"
    BAC:                   # 1,3-bis(aminomethyl)cyclohexane
      smiles: "NCC1CCCC(CN)C1"
    MXDA:                  # m-xylylenediamine
      smiles: "NCc1cccc(CN)c1"
    DDM:                   # 4,4'-diaminodiphenylmethane
      smiles: "Nc1ccc(Cc2ccc(N)cc2)cc1"
    44DDS:                 # 4,4'-diaminodiphenyl sulfone
      smiles: "Nc1ccc(S(=O)(=O)c2ccc(N)cc2)cc1"
    33DDS:                 # 3,3'-diaminodiphenyl sulfone
      smiles: "Nc1cccc(S(=O)(=O)c2cccc(N)c2)c1"
    DETDA:                 # diethyltoluenediamine, main isomer
      smiles: "CCc1cc(C)c(N)c(CC)c1N"
    MCDEA:                 # 4,4'-methylenebis(3-chloro-2,6-diethylaniline)
      smiles: "CCc1cc(Cc2cc(CC)c(N)c(CC)c2Cl)c(Cl)c(CC)c1N"
    # The last three usually need an accelerator, which the weigh sheet does not list.
    MHHPA:                 # 4-methylhexahydrophthalic anhydride
      smiles: "CC1CCC2C(=O)OC(=O)C2C1"
    NMA:                   # nadic methyl anhydride
      smiles: "CC1=CC2CC1C1C(=O)OC(=O)C21"
    DICY:                  # dicyandiamide
      smiles: "NC(N)=NC#N"
      ahew: 12             # its nitrile reacts too, so this is a usual dose and not a count

bench: {batch_g: 50, balance_g: 0.01}

outcomes:
  # Cure fully, and measure the same way each time: DSC and DMA differ by tens of kelvin.
  tg: {unit: °C, plausible: [-80, 400], method: dma_tan_delta}

phases:
  - {strategy: random, runs: 6}                        # a start, spread over unlike molecules
  - {strategy: optimize, runs: 14, goal: {tg: max}}    # the pairs most likely to beat the best
  - {strategy: explore, runs: 5}                       # where the model knows least
  - {strategy: steer, runs: 5, goal: {tg: [150, 170]}} # pairs likely to land in this window
