"""What can be told of a glTF or OBJ file at once, without loading its meshes."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from actors.errors import InputError

MOST_TRIANGLES = 2_000_000

_URI = rb'"uri"\s*:\s*"(?!data:)([^"\0]+)"'
_REFERENCES = {".gltf": _URI, ".glb": _URI, ".obj": rb"mtllib[ \t]+([^\n\0]+)", ".mtl": rb"map_Kd[ \t]+([^\n\0]+)"}
_GLB_JSON_LENGTH, _GLB_JSON_START = slice(12, 16), 20  # glTF 2.0, section 4.4
_TRIANGLES = 4  # glTF's usual mode of a primitive


def model_files(path: Path) -> Iterator[Path]:
    """A model's own file, then the buffers, materials and pictures that it names."""
    yield path
    if pattern := _REFERENCES.get(path.suffix.lower()):
        with suppress(OSError):
            for name in re.findall(pattern, path.read_bytes()):
                named = path.parent / unquote(name.decode(errors="replace").strip())
                is_library = (path.suffix.lower(), named.suffix.lower()) == (".obj", ".mtl")
                yield from model_files(named) if is_library else [named]


def require_few_triangles(path: Path, key: str, count: int | None = None) -> None:
    """Without the `count` of a loaded model, it goes by the least that the file can hold."""
    if (_least_triangles(path) if count is None else count) > MOST_TRIANGLES:
        raise InputError(f"{key}: {path} has over {MOST_TRIANGLES:,} triangles: decimate it")


def _least_triangles(path: Path) -> int:
    """Of a file that makes no sense, none: loading it will say what is wrong."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError), path.open("rb") as file:
        match path.suffix.lower():
            case ".obj":
                return sum(block.count(b"\nf ") for block in iter(lambda: file.read(1 << 20), b""))
            case ".glb":
                length = int.from_bytes(file.read(_GLB_JSON_START)[_GLB_JSON_LENGTH], "little")
                return _in_scene(json.loads(file.read(length)))
            case ".gltf":
                return _in_scene(json.load(file))
    return 0


def _in_scene(gltf: Any) -> int:
    """A mesh counts each time that it is placed."""

    @cache
    def under(index: int) -> int:
        node = gltf["nodes"][index]
        parts = gltf["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []
        lists = (each for each in parts if each.get("mode", _TRIANGLES) == _TRIANGLES)
        corners = sum(gltf["accessors"][each.get("indices", each["attributes"]["POSITION"])]["count"] for each in lists)
        return int(corners // 3) + sum(map(under, node.get("children", ())))

    return sum(map(under, gltf["scenes"][gltf.get("scene", 0)]["nodes"]))
