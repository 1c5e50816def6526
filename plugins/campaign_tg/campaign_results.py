"""A campaign's results and shelf as a Dataset."""

from campaign.plugin import CampaignError
from campaign.plugin.results import pair_results
from campaign.plugin.tables import convert
from campaign_tg.dataset import Compound, Dataset, Result, check_plausible


def read_campaign(name: str | None, outcome: str | None) -> Dataset:
    found = pair_results(name, outcome)
    try:
        values_c = [convert(row.value, found.unit, "°C") for row in found.rows]
    except CampaignError:
        raise CampaignError(
            f"The outcome '{found.outcome}' is in {found.unit}, so it is not a Tg.",
            "Name the Tg with --outcome.",
            found.name,
        ) from None
    usual = min((row.ratio for row in found.rows), key=lambda ratio: abs(ratio - 1), default=1)
    results = []
    for row, tg_c in zip(found.rows, values_c, strict=True):
        check_plausible(tg_c, f"{found.name}, {row.resin} with {row.hardener}")
        # Another stoichiometry is another network, so it gets an offset of its own.
        is_off = abs(row.ratio / usual - 1) > 0.05
        source = f"{row.source} ratio {row.ratio:.1f}".strip() if is_off else row.source
        results.append(Result(row.resin_smiles, row.hardener_smiles, tg_c, source))
    resins, hardeners = (
        [Compound(label, identity, is_named=True) for label, identity in shelf.items()]
        for shelf in (found.resins, found.hardeners)
    )
    return Dataset(found.name, results, resins, hardeners, source="")
