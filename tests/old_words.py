"""The history's sentences, as earlier releases worded them and as they read today."""

CHANGED = {
    '"experiment ': '"run ',
    ": tg ": ": Tg ",
    "really had cure_c = 95.0": "really had cure temperature = 95",
    "as a repeat of ": "as a repeat of run ",
    "suggested by random": "suggested, covering the space",
    "suggested by optimize": "suggested, seeking the best",
    "learn_from added": "earlier work to learn from added",
    "materials.DGEBA.eew from 187.0 to 192.0": "DGEBA EEW from 187 to 192",
    "materials.DGEBA.lot": "DGEBA lot",
    "space.components.talc": "talc",
    "space.resin.eew from 187.0 to 189.0": "resin EEW from 187 to 189",
    "space.resin.eew from 187.0 to 190.0": "resin EEW from 187 to 190",
}


def in_todays_words(text):
    for then, now in CHANGED.items():
        text = text.replace(then, now)
    return text
