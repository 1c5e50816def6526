"""A setup in a few lines, for the user to confirm."""

from campaign.domain import Part, Variable
from campaign.domain.titles import capitalised
from campaign.spec import Settings
from campaign.web.services.editing.product import Product


def _values(variable: Variable) -> str:
    if variable.values:
        return " or ".join(
            each if isinstance(each, str) else f"{each:g}" for each in variable.values
        )
    return " to ".join(dict.fromkeys(f"{end:g}" for end in variable.span))


def _part(part: Part) -> str:
    names = list(part.offered)
    if part.is_blend and len(names) > 1:
        spans = (part.share_ranges[name] for name in names)
        names = [
            f"{n} {round(100 * low, 2):g}–{round(100 * high, 2):g} %"
            for n, (low, high) in zip(names, spans, strict=True)
        ]
    materials = (" or " if part.is_choice else "\n").join(names)
    if not (names and part.amount_name):
        return materials or "not used"
    materials = "" if names == [part.name] else f"{materials}\n"
    amount = " or ".join(map(_values, part.doses))
    amount = f"index {amount}" if part.is_indexed else f"{amount} {part.measure.unit}"
    return f"{materials}{amount}{', or none' if part.optional and part.span[0] else ''}"


def overview(settings: Settings, product: Product) -> dict[str, list[tuple[str, str]]]:
    """Pairs of a title and lines of text, under the heading of the step that they are from."""
    space, first_run = settings.space, product.first_run(settings)
    aims = {n: settings.goal.get(n, "recorded") for n in [*settings.outcomes, *settings.goal]}
    words = {"max": "highest", "min": "lowest", "extremes": "both extremes"}
    ranges = [(capitalised(part.name), _part(part)) for part in space.parts]
    ranges += [(settings.title(name), _values(each)) for name, each in space.variables.items()]
    if ratio := space.mix_ratio:
        ratios = _values(Variable(ratio.low, ratio.high, values=ratio.listed))
        ranges.append(
            ("Mix ratio", f"{ratios} to 1, by {'volume' if ratio.is_by_volume else 'mass'}")
        )
    if count := len(settings.file.space.constraints):
        ranges.append(("Limits across materials", str(count)))
    found = {
        "It must do this": [
            (settings.title(n), words.get(str(aim), str(aim))) for n, aim in aims.items()
        ],
        "This may vary": ranges,
    }
    if first_run:
        masses = "\n".join(f"{name} {mass:g}" for name, mass in product.masses.items())
        results = [(settings.title(name), value) for name, value in first_run["values"].items()]
        found["Run 1 is today's product"] = [
            ("Recipe", masses),
            *(results or [("Results", "to be measured")]),
        ]
    return found
