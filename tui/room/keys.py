"""Every key, for its action, the footer and the help alike."""

from collections.abc import Collection
from typing import NamedTuple

from twin.control.overview import Ability


class Key(NamedTuple):
    """`actions` are by Textual's names of the keys. One with a `brief` is in the footer, if there is room."""

    shown: str
    actions: dict[str, str]
    about: str
    brief: str = ""
    needs: Ability | None = None


_PAGES = {str(n): f"page('{page}')" for n, page in enumerate(("overview", "camera", "map", "node", "timeline"), 1)}
_ARROWS = {"left": "arrow(-1, 0)", "right": "arrow(1, 0)", "up": "arrow(0, 1)", "down": "arrow(0, -1)"}

KEYS = (
    Key("space", {"space": "pause"}, "Pause, or go on", "pause", "pace"),
    Key("+-", {"plus,equals_sign": "speed(1)", "minus": "speed(-1)"}, "Faster, slower", "speed", "pace"),
    Key("←↑↓→", _ARROWS, "Steer by hand", "steer", "steer"),
    Key("←→", {}, "Back or ahead 5 s", "seek", "seek"),
    Key("tab", {"tab": "turn_page(1)", "shift+tab": "turn_page(-1)"}, "The next page", "page"),
    Key("i", {"i": "intruder"}, "Add an intruder", "intruder", "intrude"),
    Key("f", {"f": "fault"}, "Add a fault", "fault", "fault"),
    Key("jk", {"j": "choose(1)", "k": "choose(-1)"}, "Choose in the timeline", "choose"),
    Key("g", {"g": "go"}, "Go to the chosen one", "go to", "seek"),
    Key("enter", {"enter": "evidence"}, "Show its evidence", "evidence"),
    Key(".", {"full_stop": "step(False)"}, "On by one frame", "step", "pace"),
    Key(",", {"comma": "step(True)"}, "Back by one frame", "back", "seek"),
    Key("zx", {"z": "zoom(1)", "x": "zoom(-1)"}, "Zoom in, out", "zoom", "steer"),
    Key("r", {"r": "release"}, "Return to the patrol", "patrol", "steer"),
    Key("pgup pgdn", {"pageup": "seek(-0.1)", "pagedown": "seek(0.1)"}, "Back or ahead a tenth", "", "seek"),
    Key("home end", {"home": "seek(-1)", "end": "seek(1)"}, "To the start, the end", "", "seek"),
    Key("n", {"n": "next_node"}, "The next node", "node"),
    Key("l", {"l": "nodes"}, "Pick a node from a list"),
    Key("1-5", _PAGES, "All, camera, map, node, timeline"),
    Key("esc", {"escape": "back"}, "Back to all, and the latest"),
    Key("m", {"m": "map"}, "Map: the site, or close up", "map"),
    Key("p", {"p": "picture"}, "Picture: pixels, cells, lines", "picture"),
    Key("o", {"o": "app.pick"}, "Open something else", "open"),
    Key("?", {"question_mark,f1": "help"}, "This help", "help"),
    Key("q", {"q": "app.quit"}, "Quit, as does Ctrl-C", "quit"),
)

ACTIONS = {name: action for key in KEYS for names, action in key.actions.items() for name in names.split(",")}


def keys_for(abilities: Collection[Ability]) -> list[Key]:
    return [key for key in KEYS if key.needs is None or key.needs in abilities]
