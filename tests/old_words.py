"""The history's sentences, as earlier releases worded them and as they read today."""

CHANGED = {
    '"experiment ': '"run ',
    ": tg ": ": Tg ",
    "really had cure_c = 95.0": "really had cure temperature = 95",
    "as a repeat of ": "as a repeat of run ",
    "suggested by random": "suggested, covering the space",
    "suggested by optimize": "suggested, seeking the best",
}


def in_todays_words(text):
    for then, now in CHANGED.items():
        text = text.replace(then, now)
    return text
