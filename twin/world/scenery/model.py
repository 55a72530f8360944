"""The user's own site or object, from a glTF or OBJ file in metres."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from actors.arrays import Floats
from actors.errors import InputError
from twin.mesh_files import require_few_triangles
from twin.world.scenery.surfaces import Surfaces
from twin.world.scenery.textures import Texture, texture

if TYPE_CHECKING:
    from trimesh import Trimesh

_LARGEST_TEXTURE_PX = 2048
_FROM_Y_UP = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])  # glTF's x, y and z are east, up and south.


def model_surfaces(path: Path, key: str = "site.model") -> list[Surfaces]:
    """glTF has y up by its standard. OBJ has no standard, and is read as site coordinates, with z up."""
    axes = np.eye(3) if path.suffix.lower() == ".obj" else _FROM_Y_UP
    textures: dict[bytes, Texture] = {}
    return [Surfaces(np.array(mesh.triangles) @ axes, *_appearance(mesh, textures)) for mesh in _meshes(path, key)]


def _meshes(path: Path, key: str) -> list["Trimesh"]:
    require_few_triangles(path, key)
    import trimesh  # It takes half a second, and most sites have no model.

    cure = "export it again as glTF 2 or OBJ, uncompressed and with the files that it refers to"
    try:
        parts = trimesh.load_scene(path, process=False).dump()
    except Exception as error:  # trimesh raises whatever its parsers happen to meet.
        raise InputError(f"{key}: {path} cannot be read ({error}): {cure}") from None
    meshes = [part for part in parts if isinstance(part, trimesh.Trimesh) and len(part.faces)]
    if not meshes or not all(np.isfinite(mesh.vertices).all() for mesh in meshes):
        raise InputError(f"{key}: {path} holds no usable triangles: {cure}")
    require_few_triangles(path, key, sum(len(mesh.faces) for mesh in meshes))
    return meshes


def _appearance(mesh: "Trimesh", textures: dict[bytes, Texture]) -> tuple[Floats, Floats, Texture]:
    from trimesh.visual.material import PBRMaterial

    visual: Any = mesh.visual
    uvs, chosen = np.zeros((len(mesh.faces), 3, 2)), texture("plain")
    if visual.kind == "texture":
        material = visual.material
        if isinstance(material, PBRMaterial):
            picture, factor = material.baseColorTexture, material.baseColorFactor
            rgba = 255 * (np.full(4, 1.0) if factor is None else factor / 255) ** (1 / 2.2)  # The factor is linear.
        else:
            picture, rgba = material.image, material.diffuse if material.image is None else np.full(4, 255)
        if picture is not None and visual.uv is not None:
            uvs, chosen = visual.uv[mesh.faces] * (1, -1), _texture(np.asarray(picture.convert("RGB")), textures)
    elif visual.kind == "vertex":
        rgba = visual.vertex_colors[mesh.faces]
    else:
        rgba = visual.face_colors[:, None] if visual.kind == "face" else np.full(4, 190)
    return np.broadcast_to(rgba[..., 2::-1] / 255, (len(mesh.faces), 3, 3)), uvs, chosen


def _texture(rgb: Any, known: dict[bytes, Texture]) -> Texture:
    key = hashlib.sha256(rgb.tobytes()).digest()
    if key not in known:
        side = min(1 << (max(rgb.shape[:2]) - 1).bit_length(), _LARGEST_TEXTURE_PX)
        square = cv2.resize(rgb, (side, side), interpolation=cv2.INTER_AREA)
        known[key] = Texture(square[..., ::-1].astype(np.uint8))
    return known[key]
