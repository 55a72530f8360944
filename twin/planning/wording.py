"""A plan's outcome in sentences."""

import math
from collections.abc import Iterator, Sequence

from twin.planning.brief import Requirements
from twin.planning.results import Candidate, Check, Plan, Requirement
from twin.sweeps.intervals import runs_to_show
from twin.sweeps.results import figure_text
from twin.wording import spoken

_UNITS = {"caught": "% caught", "false_alerts_per_day": "false alerts a day", "days_without_sun": "days without sun"}


def amount(check: Check, value: float | None) -> str:
    """With as many digits as tell it from what is needed, and from all or none."""
    if value is None:
        return figure_text(value)
    scale = 100 if check.requirement == "caught" else 1
    value, marks = value * scale, (0, check.needed * scale, 100)
    texts = (f"{value:.{places}f}" for places in range(0 if value >= 100 else 1 if value >= 10 else 2, 7))
    clear = (text for text in texts if all(_side(float(text), mark) == _side(value, mark) for mark in marks))
    return f"{float(next(clear, value)):.10g}"


def _side(value: float, mark: float) -> int:
    return 0 if math.isclose(value, mark) else 1 if value > mark else -1


def price_text(price: float) -> str:
    return f"{price:,.2f}".removesuffix(".00")


def design_text(candidate: Candidate) -> str:
    return ", ".join(f"{choice}={option}" for choice, option in candidate.picks.items())


def check_text(check: Check) -> str:
    name, found = check.requirement, check.found
    if found is None:
        return "no incident to catch" if name == "caught" else "no battery, so it runs on the mains"
    spread = f"95 % interval {amount(check, found.low)} to {amount(check, found.high)}"
    bound = "at most" if name == "false_alerts_per_day" else "at least"
    return f"{amount(check, found.value)} {_UNITS[name]} ({spread}); needed {bound} {amount(check, check.needed)}"


def fate_text(candidate: Candidate, confirmed: bool) -> str:
    """`confirmed` is whether it is one of those run on fresh seeds."""
    if candidate.error:
        return "could not run"
    if candidate.passed:
        return "confirmed" if confirmed else "passed the search"
    lacking = ", ".join(spoken(check.requirement) for check in candidate.checks if not check.met)
    if not candidate.decided:
        return f"set aside: short on {lacking}" if lacking else "set aside"
    said = f"fails: {lacking}" if lacking else "not proven" if confirmed else "fails"
    return f"{said}, on fresh seeds" if confirmed else said


def effort_text(plan: Plan) -> str:
    mode = "in fast mode" if plan.fast else "with the real networks where fast mode could not serve, or was off"
    tried = f"Tried {len(plan.searched):,} of {plan.designs:,} designs in {plan.search_runs:,} runs, {mode}."
    return tried + f" Confirming took {plan.confirm_runs:,} more." * bool(plan.confirmed)


def success(winner: Candidate, cheaper_unjudged: bool) -> str:
    which = "The cheapest design found" if cheaper_unjudged else "The cheapest design"
    return f"{which} that meets the requirements costs {price_text(winner.price)}: {design_text(winner)}."


def failure(nearest: Candidate | None, binding: Sequence[Requirement], alone: bool, scope: str) -> str:
    """`alone` is whether those that bind are out of reach whatever else is asked."""
    if nearest is None or nearest.figures is None or nearest.error:
        return f"No design could be judged: {nearest and nearest.error}"
    names = " and ".join(f"`{name}`" for name in binding)
    meets = "is proven to meet" if all(check.met for check in nearest.checks) else "meets"
    said = f"No design {scope} {meets} the requirements: {names} bind{'s' * (len(binding) == 1)}."
    if not alone:
        said += " Each can be met, but not all together."
    lacks = "; ".join(check_text(check) for check in nearest.checks if check.requirement in binding)
    said += f" The nearest ({design_text(nearest)}) has {lacks}."
    if "caught" in binding and (cause := nearest.figures.commonest_miss):
        said += f" Its commonest miss is: {spoken(cause)}."
    return said


def doubts(winner: Candidate, requirements: Requirements) -> Iterator[str]:
    for check in (check for check in winner.checks if check.met and not check.shown):
        said = f"`{check.requirement}` is met but not proven: its 95 % interval reaches beyond what is needed."
        if check.requirement == "caught" and requirements.caught and requirements.caught < 1:
            said += f" Proof takes `confirm.seeds` of {runs_to_show(requirements.caught)} or more, if none has a miss."
        yield said
