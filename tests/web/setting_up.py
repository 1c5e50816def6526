"""Filling in the setup's forms by the names of their rows."""


def cells(page, listing, key, **typed):
    """The fields of the row with this key; for an int, of the row at that position."""
    form = page.forms["setup"]
    if isinstance(key, str):
        keys = {
            v: k.split(".")[1]
            for k, v in form.values.items()
            if k.startswith(f"{listing}.") and k.endswith("#key")
        }
        key = keys[key]
    prefix, found = f"{listing}.{key}.", {}
    for name, value in typed.items():
        name = f"#{name}" if f"{prefix}#{name}" in form.offered else name
        if not isinstance(value, list):
            found[prefix + name] = value
            continue
        for position, line in enumerate(value):
            line = {"name": line} if isinstance(line, str) else line
            found |= {f"{prefix}{name}.{position}.{column}": each for column, each in line.items()}
    return found


def new_rows(page, listing, *rows):
    """The fields of further rows, with the blank ones that the page's script would add."""
    form = page.forms["setup"]
    keys = [k for k in form.values if k.startswith(f"{listing}.") and k.endswith("#key")]
    first = len(keys)
    blank = f"{listing}.{first - 1}."
    while first and not form.values[f"{listing}.{first - 1}.#key"]:
        first -= 1
    found = {}
    for position, typed in enumerate(rows, first):
        for name in [each for each in form.offered if each.startswith(blank)]:
            form.offered.add(own := name.replace(blank, f"{listing}.{position}.", 1))
            if name in form.values:
                form.values.setdefault(own, form.values[name])
        found |= cells(page, listing, position, **typed)
    return found


def save(visitor, page, fill=lambda page: {}, do=None):
    """Send a step's form with the fields that `fill` gives for its page."""
    page = visitor.open(page) if isinstance(page, str) else page
    typed = fill(page)
    page.forms["setup"].offered |= {name for name in typed if name.count(".") > 3} | {"do"}
    return visitor.send(page, "setup", typed | ({"do": do} if do else {}))


def row(listing, key, **typed):
    return lambda page: cells(page, listing, key, **typed)


def added(listing, *rows):
    return lambda page: new_rows(page, listing, *rows)


def both(*fills):
    return lambda page: {name: value for fill in fills for name, value in fill(page).items()}
