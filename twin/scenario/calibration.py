"""What `calibrate` measured, and how a node's `calibration` key takes it in."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ValidationInfo

from actors.settings import Settings, beside_site_file, has_url, quoted
from twin.scenario.camera import Camera
from twin.scenario.head import Head
from twin.scenario.mistakes import read_toml

BOARD, OPTICS = "board.toml", "head.toml"


class Optics(Settings):
    """Only the keys that it sets were measured."""

    format: Literal[1] = 1
    head: Head = Head()
    camera: Camera = Camera()


def with_calibration(node: Any, info: ValidationInfo) -> Any:
    """The folder's figures take the place of the node's own, and the key goes, so a later `--set` still counts."""
    if not isinstance(node, dict) or "calibration" not in node:
        return node
    node = dict(node)
    if not isinstance(given := node.pop("calibration"), str | Path):
        raise ValueError("`calibration` is the path of a folder: put it in quotes")
    folder = beside_site_file(Path(given), info)
    if not any((folder / name).is_file() for name in (BOARD, OPTICS)):
        where = quoted(given) if has_url(given) else folder
        raise ValueError(f"{where} holds no {BOARD} or {OPTICS}: give `calibration` the --out of `ptz-twin calibrate`")
    if (folder / BOARD).is_file():
        node["board"] = str(folder / BOARD)
    if (folder / OPTICS).is_file():
        optics = read_toml(folder / OPTICS, Optics)
        for part in ("head", "camera"):
            if isinstance(own := _as_set(node.get(part, {})), dict):
                node[part] = own | _as_set(getattr(optics, part))
    return node


def _as_set(part: Any) -> Any:
    return part.model_dump(exclude_unset=True) if isinstance(part, BaseModel) else part
