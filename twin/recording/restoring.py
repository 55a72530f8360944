"""Gets the scenario back from a recording, on a machine that may lack the files that it names. It runs no code."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from actors.errors import InputError
from twin.output.paths import found_from, with_paths
from twin.recording.header import Header
from twin.scenario.mistakes import explain
from twin.scenario.node import Node
from twin.scenario.scenario import Scenario
from twin.scenario.software import Part
from twin.text_file import read_text


def restore(header: Header, recording: Path, scratch: Path) -> tuple[Scenario, list[str]]:
    """And the files that are missing. A board's profile that has gone or changed is unpacked into `scratch`.

    What only the world needs is left out. A plug-in is looked for beside the recording, and else taken for a module.
    """
    found, missing = partial(found_from, recording.parent), list[str]()
    tree, boards = with_paths(header.scenario, found), {found(path): text for path, text in header.boards.items()}

    def lacks(path: str | None) -> bool:
        missing.extend(gone := [path] if path and not Path(path).is_file() else [])
        return bool(gone)

    try:
        for table, key in (("site", "model"), ("site", "panorama"), ("channel", "measurements")):
            if lacks(tree.get(table, {}).get(key)):
                del tree[table][key]
        for items, keys in (("replays", ["file"]), ("objects", ["picture", "mesh"])):
            if items in tree:
                tree[items] = [item for item in tree[items] if not any(lacks(item.get(key)) for key in keys)]
        for node in tree.get("nodes", ()):
            if lacks(node.get("usual")):
                node["usual"] = str(recording.absolute())  # only a job reads it; the actors ask whether there is one
            if (text := boards.get(node.get("board"))) and not _reads(Path(node["board"]), text):
                node["board"] = str(scratch / f"board-{list(boards).index(node['board'])}.toml")
                Path(node["board"]).write_text(text, "utf-8")
            for part in _parts(node):
                source, _, name = part.get("kind", "").rpartition(":")
                if source.endswith(".py") and not Path(source).is_file():
                    beside = recording.absolute().with_name(Path(source).name)
                    part["kind"] = f"{beside if beside.is_file() or not lacks(source) else beside.stem}:{name}"
        return Scenario.model_validate(tree), missing
    except ValidationError as error:
        problem = explain(error, Scenario)
    except (AttributeError, TypeError, ValueError):
        problem = "it is damaged"
    raise InputError(f"the scenario in {recording}, from ptz-twin {header.version}, does not load: {problem}")


def plug_ins(node: Node, *, jobs: bool) -> list[str]:
    """The user's own code that the node's actors run or, with `jobs`, that its jobs do."""
    parts: list[Part] = [node.tracker, node.patrol, *node.behaviours.custom]
    parts = [node.detector, node.search.sampler] if jobs else parts
    return [part.kind for part in parts if part.kind not in part.built_in]


def _parts(node: dict[str, Any]) -> Iterator[dict[str, Any]]:
    parts = [*map(node.get, ("detector", "tracker", "patrol")), node.get("search", {}).get("sampler")]
    return filter(None, [*parts, *node.get("behaviours", {}).get("custom", ())])


def _reads(path: Path, text: str) -> bool:
    with suppress(InputError):
        return read_text(path) == text
    return False
