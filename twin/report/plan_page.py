"""What the page of a plan shows."""

from pathlib import Path

from twin.planning import wording
from twin.planning.results import Candidate, Plan, read_plan
from twin.planning.wording import design_text, price_text
from twin.report.designs import cell, estimates_of, reasons_of, tiles_of
from twin.report.figures import AMBER, Plot, panel, svg_of
from twin.report.templating import render
from twin.report.verdict import Tile, Verdict
from twin.sweeps.intervals import Estimate
from twin.sweeps.plots import catch_title, caught, draw_trade_off
from twin.sweeps.results import as_text
from twin.wording import counted, spoken

MOST_ROWS = 200


def plan_page(folder: Path, file: Path) -> str:
    plan = read_plan(file)
    chosen, by_price = plan.winner or plan.nearest, sorted(plan.searched, key=lambda each: each.price)
    numbered = dict(enumerate(by_price, 1))
    numbers = {design_text(each): number for number, each in numbered.items()}
    nearest_first = sorted(numbered, key=lambda number: abs(numbered[number].price - (chosen.price if chosen else 0)))
    shown = {
        "name": plan.scenario,
        "plan": plan,
        "verdict": _verdict(plan),
        "chosen": chosen,
        "rows": [(number, numbered[number]) for number in sorted(nearest_first[:MOST_ROWS])],
        "confirmed": [(numbers.get(design_text(each)), each) for each in plan.confirmed],
        "plots": _prices(plan, numbered),
        "reasons": reasons_of(chosen.figures if chosen else None),
        "topics": estimates_of(folder, [chosen.runs] if chosen else []),
    }
    return render("plan", shown, cell=cell, as_text=as_text, words=wording)


def _verdict(plan: Plan) -> Verdict:
    if not (winner := plan.winner):
        binding = " and ".join(map(spoken, plan.binding)).replace("caught", "the catch rate")
        headline = f"No design was found: the obstacle is {binding}." if binding else "No design was found."
        return Verdict("bad", headline, [plan.verdict], [])
    proven, picks = all(check.shown for check in winner.checks), design_text(winner)
    confirmed = f"It was confirmed on {counted(len(plan.confirm_seeds), 'fresh seed')}, in the full simulation"
    said = [f"The design: {picks}.", confirmed + ("." if proven else ". That does not yet prove every requirement.")]
    tiles = [Tile(price_text(winner.price), "price"), *(tiles_of(winner.figures) if winner.figures else ())]
    return Verdict("good" if proven else "mixed", plan.verdict.replace(f": {picks}", ""), said, tiles)


def _prices(plan: Plan, numbered: dict[int, Candidate]) -> list[Plot]:
    points = {
        number: (Estimate(each.price, None, None), caught(each.figures))
        for number, each in numbered.items()
        if each.figures and each.figures.catch_rate
    }
    if len(points) < 2:
        return []
    axes = panel(3.4, labelled=True)
    draw_trade_off(axes, points)
    axes.set(xlabel="Price", ylabel=catch_title(plan.within_s), ylim=(-3, 107))
    if needed := plan.requirements.get("caught"):
        axes.axhline(100 * needed, color=AMBER, ls="-.", lw=1.2, zorder=1)
    return [Plot("Catches against price", svg_of(axes), "The broken line is the requirement." * bool(needed))]
