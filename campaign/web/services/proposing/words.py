"""What the words in a header suggest that its column holds."""

import re

from campaign.exchange.other_columns import PROPERTIES, SETTINGS


def _any_of(listed: str) -> re.Pattern[str]:
    return re.compile(rf"(?i)(?<![a-z])({'|'.join(listed.split())})(?![a-z])")


OUTCOME = _any_of(
    f"{PROPERTIES} dsc dma tma lss tensile flexural conductivity cte exotherm shrinkage "
    r"density uptake absorption turbidity degradation breakdown permittivity loss "
    r"swelling activity thixo\w+ (cream|rise|open|working|handling|demou?ld|fixture)[_\s]time"
)
SETTING = _any_of(rf"{SETTINGS} post-?cure age thickness substrate")
CONDITION = _any_of("humidity rh ambient")
ISOCYANATE = _any_of(r"\w*isocyanate iso p?mdi [th]di ipdi desmodur suprasec lupranat\w*")
ANHYDRIDE = _any_of(r"\w*anhydride m?[th]hpa nma ddsa")
HARDENER = _any_of(
    r"hardeners? h[aä]e?rter durcisseur curing[_\s]agent curative \w*amines? \w*amide \w*thiol "
    r"\w*mercaptan ipda? deta teta tepa dd[sm] dicy mxda pacm aep detda [dt]-?\d{3,4} aradur "
    f"epikure {ANHYDRIDE.pattern[4:]} {ISOCYANATE.pattern[4:]}"
)
BASE = _any_of(
    r"resins? harz r[eé]sine epoxy novolac dgeb[af] bis-?[af] epon epikote d\.?e\.?[rn] araldite "
    r"tgddm polyol polyether polyester ppg ptmeg castor voranol desmophen"
)
REACTIVE = _any_of(
    r"diluent \w*glycidyl \w*dge [bc]ge heloxy epodil water h2o \w*diol bdo tmp glycer\w+"
)
ADDITIVE = _any_of(
    r"filler f[uü]e?llstoff silica aerosil cab-?o-?sil alumina al2o3 ath talc caco3 carbonate "
    r"chalk quartz wollastonite mica clay bn tio2 graph\w+ cnt fib(re|er)s? beads rubber ctbn csr "
    r"toughener accelerator catalyst dmp-?30 k-?54 bdma 2e4mi \w*imidazole dabco dbtdl "
    r"tertiary additive pigment defoamer surfactant silane plastici[sz]er retardant"
)
DERIVED = _any_of(
    r"(sub-?)?total summe sum gesamt stoich\w* index ratio a:b [ae]h?ew eq(uiv\w*)? cost price "
    r"batch[_\s](size|mass|weight) cv cov"
)
PROPORTION = _any_of(r"stoich\w* index ratio")
DETAIL = _any_of("status lot ^source$ ^n$ specimens? rep(licate)?")
UNUSED = _any_of("operator chemist by iteration ^stage$ ^phase$ smiles dois? functionality")
ON_SIDE_B = _any_of(r"(part|side|component)[_\s]b")
NO_MASS = _any_of(r"mol(e|ar|pct)?s? vol(ume|pct)? ml mw")
INDEX = _any_of(r"stoich\w* index")
MEAN = _any_of("mean avg average")
SCATTER = _any_of(r"s\.?d\.? std([_\s.]*dev\w*)? st\.?\s?dev\w* error ±")
AMOUNT = re.compile(r"(?i)amount|dose|level|loading|qty|quantity|phr|parts|pbw|g|wt ?%|%")
WITH_BARE_UNIT = re.compile(r"(?i)(tg|hdt|cure|oven|temp\w*|time|life)[ _][ckfhs]$")
"""Where a last letter is a unit, as it is not in 'Hardener C' or 'Shore D'."""
WORST_FIRST = "fail failed no ng nok bad poor wet tacky fair ok dry pass passed yes good excellent"
"""Ratings whose order is plain."""
