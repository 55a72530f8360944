import pytest
import trimesh

from actors.errors import InputError
from twin import mesh_files
from twin.mesh_files import require_few_triangles
from twin.world.scenery.model import model_surfaces


@pytest.mark.parametrize("name", ["site.obj", "site.glb", "site.gltf", "SITE.GLB"])
def test_the_triangles_of_three_placed_boxes_are_counted_without_loading_them(tmp_path, monkeypatch, name):
    scene = trimesh.Scene({"box": trimesh.creation.box()})
    for copy, parent in (("second", "box"), ("third", "second")):
        scene.graph.update(copy, parent, translation=(2, 0, 0), geometry="box")
    scene.export(tmp_path / name)
    monkeypatch.setattr(mesh_files, "MOST_TRIANGLES", 36)
    assert sum(len(part.corners) for part in model_surfaces(tmp_path / name)) == 36
    monkeypatch.setattr(mesh_files, "MOST_TRIANGLES", 35)
    with pytest.raises(InputError, match=r"site\.model: .* over 35 triangles"):
        require_few_triangles(tmp_path / name, "site.model")


def test_faces_with_more_corners_are_counted_once_they_are_loaded(tmp_path, monkeypatch):
    (tmp_path / "floor.obj").write_text("v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
    monkeypatch.setattr(mesh_files, "MOST_TRIANGLES", 1)
    with pytest.raises(InputError, match="over 1 triangles"):
        model_surfaces(tmp_path / "floor.obj")


@pytest.mark.parametrize("text", ["", "[]", '{"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}'])
def test_a_file_that_makes_no_sense_is_refused_for_that_and_not_for_its_size(tmp_path, text):
    (tmp_path / "site.gltf").write_text(text)
    with pytest.raises(InputError, match="export it again"):
        model_surfaces(tmp_path / "site.gltf")
