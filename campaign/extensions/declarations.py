"""What an entry point names. `target` is "module:name", imported only when it is used."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Declaration:
    """What every plugin declares: a line of `help`, and its code's `target` as "module:name"."""

    help: str
    target: str


@dataclass(frozen=True)
class Command(Declaration):
    """Group `campaign.commands`. The entry point `analyze.dma` gives `campaign analyze dma`.

    The target is a function with Typer parameters. Its docstring is the command's full help.
    """


@dataclass(frozen=True)
class Task:
    """An analysis as the bench page offers it: a job in the user's words, with its own form.

    `name` is its address; an analysis's first task has the name of its command. The other
    arguments name settings by their options, such as 'max-ramp'. `asks` are expert settings that
    are everyday ones here, and `needs` those that must be filled in. `starts_with` fills fields in,
    and `omits` leaves whole groups of settings out. `button` is what the form's button says.
    """

    name: str
    title: str
    help: str
    asks: Sequence[str] = ()
    needs: Sequence[str] = ()
    starts_with: Mapping[str, str] = field(default_factory=dict)
    omits: Sequence[str] = ()
    button: str = "Analyse"


@dataclass(frozen=True)
class Analysis(Command):
    """A Command that is also on the bench page. See `campaign.plugin.analyses`.

    `inputs` is a dataclass whose fields are annotated with a Setting, and whose docstring is the
    command's full help. The target takes one, and returns Findings. `saves` says what kind of file
    those can hold, such as 'cure model', for a Setting that `takes` it.
    """

    inputs: type
    tasks: Sequence[Task]
    saves: str = ""


@dataclass(frozen=True)
class Featurizer(Declaration):
    """Group `campaign.featurizers`. The target, called with nothing, gives a MoleculeFeaturizer."""


@dataclass(frozen=True)
class Model(Declaration):
    """Group `campaign.models`. The target, called with nothing, gives a fresh Regressor."""


@dataclass(frozen=True)
class Prior(Declaration):
    """Group `campaign.priors`. The target, called with nothing, gives an OutcomePrior.

    It is used for an outcome of this name, in any letter case, and predicts in this unit.
    """

    outcome: str
    unit: str


@dataclass(frozen=True)
class Law(Declaration):
    """Group `campaign.laws`. The entry point `hardness` is the law of `property: hardness`.

    The target takes a campaign's materials, and gives a MixingRule in this unit, or None if they
    give it nothing to work on. See `campaign.plugin.laws`.
    """

    unit: str


@dataclass(frozen=True)
class Measurement(Declaration):
    """Group `campaign.measurements`. The entry point `dma` gives `record --dma FILE`.

    The target is a Measure. `methods` maps each method it offers to the usual name of that
    outcome, best first. `options` maps further `record` options that take a value ("mass-mg" for
    `--mass-mg`) to their help; measurements may share one.
    """

    methods: Mapping[str, str]
    options: Mapping[str, str] = field(default_factory=dict)
    check_specimens: str = ""
    """Optional, as "module:name": a function that is given Readings of one outcome when specimens
    are added to a result, and raises CampaignError if they must not be averaged."""
