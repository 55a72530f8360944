"""The board, the radio and the mailboxes: each in full, and all in a few lines."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tui.room.cells import CYAN, FAINT, GREEN, PLAIN, RED, YELLOW, Cells, Ink, Phrase
from tui.room.desk import Desk
from tui.room.panel import Panel, heading
from twin.wording import span, spoken

_COOL_C, _WARM_C, _HOT_C = 20, 70, 85  # a Pi slows down from 80
_FAINTEST_DBM, _WEAK_DBM, _STRONG_DBM = -137, -118, -60  # the first is about all that SF12 hears
_LOW_BATTERY, _FULL_QUEUE = 0.2, 10


class Gauge(NamedTuple):
    """`share` fills its bar."""

    name: str
    text: str
    share: float | None = None
    ink: Ink = CYAN


def _board(desk: Desk) -> Iterator[Gauge]:
    gauges, vitals = desk.overview.gauges, desk.overview.gauges.vitals
    load, chip_c, charge = gauges.load, vitals.temperature_c, vitals.battery
    yield (
        Gauge("Load", "unknown") if load is None else Gauge("Load", f"{load:.0%}", load, YELLOW if load > 0.9 else CYAN)
    )
    skipped = desk.setting.fast and gauges.fps is None
    yield Gauge("Frames", "skipped" if skipped else "unknown" if gauges.fps is None else f"{gauges.fps:.1f}/s")
    if chip_c is None:
        yield Gauge("Heat", "unknown")
    else:
        ink = RED if vitals.throttled else YELLOW if chip_c >= _WARM_C else GREEN
        text = f"{chip_c:.0f} °C" + " slowed" * bool(vitals.throttled)
        yield Gauge("Heat", text, (chip_c - _COOL_C) / (_HOT_C - _COOL_C), ink)
    if charge is None:
        yield Gauge("Battery", "unknown" if gauges.watts is None else "none")
    else:
        yield Gauge("Battery", f"{charge:.0%}", charge, RED if charge <= _LOW_BATTERY else GREEN)
    watts = [f"{name}{w:.1f} W" for name, w in (("", gauges.watts), ("sun ", gauges.solar_w)) if w is not None]
    if power := ["too weak"] * bool(vitals.under_voltage) + watts:  # in one row, which is all that the overview has
        yield Gauge("Power", ", ".join(power), ink=RED if vitals.under_voltage else CYAN)


def _radio(desk: Desk) -> Iterator[Gauge]:
    gauges, allowance_s = desk.overview.gauges, desk.setting.masts[desk.overview.node].allowance_s
    waiting, used_s, rssi_dbm = gauges.outbox, gauges.airtime_s, gauges.rssi_dbm
    yield Gauge("Queue", "unknown") if waiting is None else Gauge("Queue", str(waiting), waiting / _FULL_QUEUE, YELLOW)
    if allowance_s is None:
        yield Gauge("Airtime", f"{used_s:.1f} s, no limit")
    else:
        yield Gauge("Airtime", f"{used_s:.1f}/{allowance_s:g} s", used_s / allowance_s, RED if gauges.held_s else CYAN)
    if rssi_dbm is None:
        yield Gauge("Signal", "none yet")
    else:
        share = (rssi_dbm - _FAINTEST_DBM) / (_STRONG_DBM - _FAINTEST_DBM)
        yield Gauge("Signal", f"{rssi_dbm:.0f} dBm", share, YELLOW if rssi_dbm < _WEAK_DBM else GREEN)
    if gauges.held_s:
        yield Gauge("Held", f"{span(gauges.held_s)} more", ink=RED)


def _bar(share: float, width: int, ink: Ink) -> list[Phrase]:
    full, half = divmod(round(min(max(share, 0), 1) * width * 2), 2)
    return [("━" * full + "╸" * half, ink), ("┄" * (width - full - half), FAINT)]


def _draw_gauges(cells: Cells, gauges: Iterable[Gauge], name_width: int = 8, text_width: int = 12) -> None:
    bar_width = min(cells.width - name_width - text_width - 1, 30)
    for y, (name, text, share, ink) in enumerate(gauges):
        cells.write(0, y, (name, FAINT))
        cells.write(name_width, y, (text, RED if ink == RED else PLAIN))
        if share is not None and bar_width >= 3:
            cells.write(name_width + text_width + 1, y, *_bar(share, bar_width, ink))


class Board(Panel):
    def draw(self, cells: Cells, desk: Desk) -> None:
        now, mast = desk.overview, desk.setting.masts[desk.overview.node]
        state = now.glimpses[now.node].state
        gauges = [Gauge("State", spoken(state), ink=CYAN if state == "running" else RED), *_board(desk)]
        gauges += [Gauge(kind.capitalize(), url) for kind, url in mast.devices.items() if kind in ("camera", "head")]
        _draw_gauges(heading(cells, "Board", mast.board), gauges)


class Radio(Panel):
    def draw(self, cells: Cells, desk: Desk) -> None:
        mast = desk.setting.masts[desk.overview.node]
        real = [Gauge("Module", mast.devices["radio"])] if "radio" in mast.devices else []
        _draw_gauges(heading(cells, "Radio", mast.radio), [*_radio(desk), *real])


class Mailboxes(Panel):
    def draw(self, cells: Cells, desk: Desk) -> None:
        mail = desk.overview.gauges.mail
        most = max((each.per_s for each in mail), default=0) or 1
        rows = [
            Gauge(
                actor,
                f"{'-' if unread is None else unread:>3} {per_s:4.0f}/s",
                per_s / most,
                RED if (unread or 0) > 9 else CYAN,
            )
            for actor, unread, per_s in mail
        ]
        _draw_gauges(heading(cells, "Mailboxes", "unread, read"), rows, 11, 10)


class Summary(Panel):
    """For a small terminal."""

    def draw(self, cells: Cells, desk: Desk) -> None:
        (load, frames, heat, battery, *_), (queue, airtime, signal, *_) = _board(desk), _radio(desk)
        mail = desk.overview.gauges.mail
        unread = [each.unread for each in mail if each.unread is not None]
        post = Gauge("Mail", f"{sum(unread)} unread" if unread else f"{sum(each.per_s for each in mail):.0f}/s")
        cells = heading(cells, "Node", desk.setting.masts[desk.overview.node].board)
        half = cells.width // 2 - 1
        _draw_gauges(
            cells.part(0, 0, half - 1), [load, frames._replace(name="Rate"), heat, battery._replace(name="Batt")], 5, 6
        )
        _draw_gauges(
            cells.part(half, 0), [queue, airtime._replace(name="Air"), signal._replace(name="RSSI"), post], 6, 11
        )
        if faults := desk.overview.faults:
            cells.write(0, 4, ("Fault ", FAINT), (", ".join(faults), RED))
