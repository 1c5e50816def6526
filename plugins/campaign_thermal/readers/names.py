"""What makers call each signal, in the languages of their software.

A name of several words is any arrangement of known words, since makers and languages order them
differently. One unknown word, as in "log storage modulus", makes it another quantity.
"""

_FILLER = (
    "of|de|di|du|del|la|in|component|composante|part|anteil|shear|tensile|extensional|flexural"
    "|bending|dynamic|oscillation|schub|scher|cisaillement|corte|cizalla|taglio|剪切|せん断|сдвига"
)
_MODULUS = "m[oó]d(ul(us|e|o)?|uł)?|弾性率|模量|탄성률|модуль"
_STORAGE = (
    "storage|speicher|conserva(tion|tivo|ci[oó]n)|stockage|almacenamiento|armazenamento|accumulo"
    "|opslag|lagrings|zachowawczy|貯蔵|储能|儲能|저장|накопления"
)
_ELASTIC = "[eé]l[aá]sti(c|que|co|scher)|real|упругости"  # these may also mean a static modulus
_LOSS = (
    "loss|visc(ous|oso)|visqueu(x|se)|viskos(er)?|imaginary|verlust|pertes?|p[eé]rdidas?|perda"
    "|perdita|dissipativo|verlies|förlust|stratności|損失|损耗|損耗|손실|потерь"
)
_COMPLEX = "complex[eo]?|komplexe?r?|complej[oa]|compless[oa]|complexa|複素|复数|复合"
_VISCOSITY = "viscosit(y|[eéaà])|viskosität|viscosidade?|粘度|黏度|점도|вязкость"
_FACTOR = "fa[ck]?tor|facteur|fattore|tangente?|正接|因子|係数"
_TIME = "time|zeit|temps|dur[eé]e|tiempo|tempo|tijd|czas|時間|时间|시간|время"
_TEMP = "temp([eé]rat(ur[ea]?|uur))?|温度|溫度|온도|температура"
_SAMPLE = "sample|specimen|proben?|l?'?[eé]chantillon|muestra|amostra|campione|試料|样品"
_TAN = r"t(an|g)(gente?)?(d|delta|δ|[?äð�]+)"  # a δ may not have survived the encoding


def _words(*needed: str, symbol: str = "") -> str:
    """The pattern of a name with a word of each `needed` kind, and else only fillers and symbol."""
    known = "|".join(filter(None, (*needed, symbol, _FILLER)))
    return "".join(f"(?=.*({kind}))" for kind in needed) + f"({known}){{1,8}}"


# Full matches on `name_key`, the most trusted first.
NAMES = {
    "time": (
        f"({_TIME})t?|t",
        _words(_TIME, "elapsed|test|run|total|sample|experiment|versuchs|mess|[eé]coul[eé]"),
        _words(_TIME, "sequence"),
        _words(_TIME, "step|interval|cure|action|abschnitts"),
    ),
    "temperature": (f"{_words(_TEMP, _SAMPLE, symbol='ts')}|ts|tsample", f"({_TEMP})t?|t"),
    "program": (
        f"(program(me)?|reference|set(point)?)({_TEMP})(tr)?|tr",
        f"(furnace|oven)({_TEMP})",
    ),
    "heat_flow": (
        "(normali[sz]ed)?totalheatflow(normali[sz]ed)?",
        "(normali[sz]ed)?heat(flow|flux)(normali[sz]ed)?q?|wärme(strom|fluss)|熱流|热流"
        "|flu(x|xo|jo|sso)(d[ei](chaleur|calore?)|thermique|t[eé]rmico)"
        r"|dsc(signal|\*|subtr\d*)?",
        r"(unsubtracted|corrected|specific)heatflow|heatflowt\dp?|hf|q",
    ),
    "reversing": ("(normali[sz]ed)?rev(ersing|ersible|\\.)?(heatflow|hf|dsc)(normali[sz]ed)?",),
    "instrument_baseline": ("baselineheatflow",),
    "mass": ("(sample)?(mass|weight)",),
    "storage": (
        _words(_MODULUS, _STORAGE, symbol="[eg]'")
        + "|"
        + _words("storage", symbol="[eg]'")
        + "|[egm]'([eg]')?|[eg](p|prime|stor(age)?|1)",
        _words(_MODULUS, _ELASTIC, symbol="[eg]'") + "|modulus([eg]')?",
    ),
    "loss": (
        _words(_MODULUS, _LOSS, symbol="[eg]''")
        + "|"
        + _words("loss", symbol="[eg]''")
        + "|[egm]''([eg]'')?|[eg](pp|doubleprime|loss|2)",
    ),
    "complex": (_words(_MODULUS, _COMPLEX, symbol=r"\|?[eg]\*\|?") + r"|\|[eg]\*?\||[egm]\*",),
    "tan_delta": (f"{_TAN}|damping|" + _words(_FACTOR, f"{_LOSS}|damping", symbol=_TAN),),
    "phase": (
        "(phase(shift)?(angle)?|phasen(verschiebungs)?winkel|angledephase|[aá]ng[uo]lod[ei]fase)"
        "(δ|delta)?|delta|δ",
    ),
    "frequency": (
        "(oscillation|test)?(fr[eé]q(uency|uenza?|uence|uentie|uência)?|frecuencia)f?|f"
        "|周波数|频率|주파수|частота",
        "(ang(ular)?freq(uency)?|kreisfrequenz|pulsation|fr[eé]quenceangulaire|角周波数|角频率)ω?"
        "|omega|ω",
    ),
    "viscosity": (
        _words(_VISCOSITY, _COMPLEX, symbol=r"\|?(eta|η)\*\|?") + r"|\|?(eta|η)\*\|?",
        _words(_VISCOSITY, symbol="eta|η") + "|eta|η",
    ),
    "conversion": ("conversion|extent(of(cure|reaction))?|alpha|α|(degreeof)?cure|doc",),
    "conversion_rate": ("(conversion|cure|reaction)?rate|d(alpha|α|a)/?dt",),
}
# In any other language the symbol beside the words tells, if the unit is that of a modulus.
_FOREIGN = r"(?!(?i:log|ln|d|delta|std|sd|error|deriv\w*)\b)[^\W\d]+(?:[ -][^\W\d]+){0,3}"
SYMBOLS = {
    signal: rf"{_FOREIGN}[ ,]+\(?[EG]{primes}\)?|[EG]{primes}[ ,]+\(?{_FOREIGN}\)?"
    for signal, primes in (("storage", "'"), ("loss", "''"))
}
