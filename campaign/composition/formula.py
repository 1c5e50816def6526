"""The lab's own quantities. A formula is parsed into steps of arithmetic, and never run as code."""

import ast
import operator
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

from campaign import limits
from campaign.composition.columns import Column, power, quotient
from campaign.composition.composition import Composition
from campaign.composition.quantities import Mean
from campaign.errors import CampaignError, choices_hint

OPERATIONS: dict[type, Callable[[Column, Column], Column]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: quotient,
    ast.Pow: power,
}
OF_A_MEAN = re.compile(r"\bby_(?:mass|volume)\s*\(\s*['\"]?([^()]*?)['\"]?\s*\)")
TYPOGRAPHY = str.maketrans({"^": "**", "×": "*", "·": "*", "−": "-", "\n": " "})
WHAT_IT_MAY_HOLD = (
    "Use numbers, inputs, quantities, + - * / ** ( ), by_mass(NAME) and by_volume(NAME)."
)

Step = float | str | Mean | Callable[[Column, Column], Column]
"""A number, the name of a quantity, a mean over the materials, or an operation on the last two."""


@dataclass(frozen=True)
class Formula:
    """Arithmetic on a composition's quantities, as steps in postfix order."""

    steps: tuple[Step, ...]

    def evaluated(self, batch: Composition) -> tuple[Column, list[Column]]:
        """Its value, which is NaN where it divides by 0; and the factors that it divided by.

        A square only touches 0, so that no sample would show it. Its factors cross 0.
        """
        stack, factors, divisors = [], [], []
        for step in self.steps:
            if isinstance(step, float | str):
                stack.append(batch.quantity(step) if isinstance(step, str) else step)
            elif isinstance(step, Mean):
                stack.append(step(batch))
            if isinstance(step, float | str | Mean):
                factors.append(stack[-1:])
                continue
            right, left = factors.pop(), factors.pop()
            is_inverse = step is power and isinstance(stack[-1], float) and stack[-1] < 0
            divisors += right if step is quotient else left if is_inverse else []
            stack[-2:] = [step(*stack[-2:])]
            is_sum = step in (operator.add, operator.sub)
            factors.append(stack[-1:] if is_sum else left + right * (step is operator.mul))
        return stack[0], divisors

    def __call__(self, batch: Composition) -> Column:
        """Its value."""
        return self.evaluated(batch)[0]


def _operation(node: ast.BinOp, left: list[Step], right: list[Step]) -> list[Step]:
    """The steps of one operation. Between two numbers, that is its result."""
    operate = OPERATIONS[type(node.op)]
    (first, *more), (second, *others) = left, right
    if isinstance(second, float) and not others:
        if operate is quotient and not second:
            raise CampaignError("It divides by 0.", "Mend the divisor.")
        if operate is power and abs(second) > limits.POWER:
            raise CampaignError(f"A power is limited to {limits.POWER}.", "Lower it.")
        if isinstance(first, float) and not more:
            return [_checked(operate(first, second))]
    return [*left, *right, operate]


def _checked(number: float) -> float:
    if not abs(number) <= limits.MAGNITUDE:
        raise CampaignError("A number in it is over the limit of 1e15, or not real.", "Mend it.")
    return float(number)


def _steps(node: ast.expr, meanings: dict[str, Step], names: Collection[str]) -> list[Step]:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return [_checked(number)]
        case ast.Name(id=name) if name in meanings or name in names:
            return [meanings.get(name, name)]
        case ast.Name(id=name):
            raise CampaignError(f"'{name}' is no input or quantity.", choices_hint(name, names))
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=operand):
            factor = ast.Constant(-1 if isinstance(sign, ast.USub) else 1)
            return _steps(ast.BinOp(factor, ast.Mult(), operand), meanings, names)
        case ast.BinOp(left=left, op=op, right=right) if type(op) in OPERATIONS:
            return _operation(node, _steps(left, meanings, names), _steps(right, meanings, names))
    what = "a call of a function" if isinstance(node, ast.Call) else "more than arithmetic"
    raise CampaignError(f"It holds {what}.", WHAT_IT_MAY_HOLD)


def parse(text: str, names: Collection[str]) -> Formula:
    """Read a formula that may use these names of quantities. Raises CampaignError.

    A name such as D-230 is read whole, though it looks like a difference.
    """
    meanings: dict[str, Step] = {}

    def stand_in(step: Step) -> str:
        meanings[alias := f"_{len(meanings)}_"] = step
        return f" {alias} "

    text = OF_A_MEAN.sub(lambda m: stand_in(Mean(m[1], m[0].startswith("by_volume"))), text)
    for name in sorted((n for n in names if not n.isidentifier()), key=len, reverse=True):
        if name in text and not re.fullmatch(r"[\d.]+", name):
            text = re.sub(rf"(?<![\w.]){re.escape(name)}(?![\w.])", stand_in(name), text)
    text = re.sub(r"(?<![\w.])([\d.]+) ?%", r"(\1 / 100)", text.translate(TYPOGRAPHY))
    try:
        tree = ast.parse(text.strip(), mode="eval")
    except (SyntaxError, ValueError):
        raise CampaignError("It is not a formula.", WHAT_IT_MAY_HOLD) from None
    return Formula(tuple(_steps(tree.body, meanings, names)))


def faults(formula: Formula, batch: Composition) -> Iterator[str]:
    """Why a formula cannot be computed throughout the space that these runs span."""
    value, divisors = formula.evaluated(batch)
    is_mixed = batch.total_g == batch.total_g
    for each in (each for each in divisors if not isinstance(each, float)):
        if ((each <= 0) & is_mixed).any() and (each >= 0).any():
            yield "It divides by something that can be 0."
    if not isinstance(value, float) and (~(abs(value) <= limits.MAGNITUDE) & is_mixed).any():
        yield "It can be over the limit of 1e15, or not real."
