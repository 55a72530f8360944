"""What the room offers to pick from."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from tui.room.desk import Desk, Menu
from twin.control.player import Asked
from twin.control.requests import Intrusion
from twin.recording.commands import FaultAdded
from twin.scenario.faults import Fault
from twin.wording import event_name, span, spoken

_Value = TypeVar("_Value")
_FAULT_S = (10.0, 60.0, 600.0, None)


def node_menu(desk: Desk, look_at: Callable[[str], None]) -> Menu:
    glimpses = desk.overview.glimpses
    rows = [(f"{name}  ({spoken(each.state)}, {len(each.tracked)} tracked)", name) for name, each in glimpses.items()]
    return _menu("Which node?", rows, look_at, list(glimpses).index(desk.overview.node))


def intruder_menu(desk: Desk, node: str, post: Callable[[Asked], None]) -> Menu:
    rows = [(event_name(spoken(does), zone), Intrusion(node, does, zone)) for does, zone in desk.setting.intrusions]
    return _menu("Add an intruder", rows, post)


def fault_menu(desk: Desk, node: str, post: Callable[[Asked], None]) -> Menu:
    def ask_how_long(fault: Fault) -> Menu:
        faults = [fault.model_copy(update={"duration": seconds}) for seconds in _FAULT_S]
        rows = [(span(each.duration) if each.duration else "to the end", FaultAdded(each)) for each in faults]
        return _menu(f"{spoken(fault.kind).capitalize()}, for how long?", rows, post)

    rows = [(spoken(kind), Fault(kind=kind, node=node if of_node else None)) for kind, of_node in desk.setting.faults]
    return _menu("Add a fault", rows, ask_how_long)


def _menu(title: str, rows: Sequence[tuple[str, _Value]], then: Callable[[_Value], Menu | None], at: int = 0) -> Menu:
    return Menu(title, [[label] for label, _ in rows], lambda index: then(rows[index][1]), at)
