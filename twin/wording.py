"""Times, places, amounts and names, as the terminal, the control room and the report all give them."""

import re
from datetime import datetime

from actors.schedule import later
from actors.settings import LONGEST_S

LONG_RUN_S = 6 * 3600

# Control characters but for tab and newline, those that reorder text, and the bytes of a file name that is not UTF-8.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")


def harmless(text: str) -> str:
    """With a mark in place of each character that a terminal or a page would act on."""
    return _UNSAFE.sub("\ufffd", text)


def clock_time(time_s: float) -> str:
    if not 0 <= time_s <= LONGEST_S:  # a table's own times, such as those of the Unix epoch
        return f"{time_s:.0f} s"
    minutes, seconds = divmod(round(time_s), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


def moment_text(time_s: float, start: datetime | None, length_s: float) -> str:
    """In a long run, the day and the time at the site say more than the time since the start."""
    dated = length_s >= LONG_RUN_S and 0 <= time_s <= LONGEST_S
    return later(start, time_s).strftime("%d %b %H:%M") if start and dated else clock_time(time_s)


def span(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.1f} s" if seconds < 9.95 else f"{seconds:.0f} s"
    if seconds < 2 * 86400:
        return f"{round(seconds / 60, seconds < 600):g} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
    return f"{round(seconds / 86400, 1):g} days"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number > 1)}" if number else f"no {noun}s"


def spoken(key: str) -> str:
    return key.replace("_", " ")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def event_name(kind: str, zone: str | None) -> str:
    return f"{kind} ({zone})" if zone else kind


def place_text(at: tuple[float, float]) -> str:
    return f"{at[0]:z.1f}, {at[1]:z.1f}"
