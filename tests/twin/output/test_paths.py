"""Results name the user's files so that both can be moved or shared."""

import shutil
from pathlib import Path

import pytest

import twin
from twin.devices import profile
from twin.output.paths import found_from, named_from
from twin.report.run import read_run


@pytest.mark.parametrize(
    ("folder", "file", "named"),
    [
        ("/users/a/ranch/first", "/users/a/ranch/models/barn.glb", "../models/barn.glb"),
        ("/users/a/ranch", "/users/a/ranch/rule.py:Idle", "./rule.py:Idle"),
        ("/users/shared/first", "/users/a/ranch/barn.glb", "~/ranch/barn.glb"),
        ("/users/a/first", "/models/barn.glb", "/models/barn.glb"),
        ("/users/a/first", "builtin", "builtin"),
    ],
)
def test_a_file_is_named_without_the_home_folder_and_found_again(monkeypatch, folder, file, named):
    monkeypatch.setenv("HOME", "/users/a")
    assert (named_from(Path(folder), file), found_from(Path(folder), named)) == (named, file)


def test_a_project_that_was_moved_whole_finds_its_files_and_does_not_say_where_it_lay(tmp_path):
    (project := tmp_path / "client-x").mkdir()
    shutil.copy(profile._FOLDER / "pi5.toml", project / "mine.toml")
    (project / "rule.py").write_text("class Idle:\n    kinds = ('idling',)\n    def check(self, scene): return []\n")
    (project / "walks.csv").write_text("time_s,id,x_m,y_m\n0,1,0,10\n5,1,5,10\n")
    (project / "site.toml").write_text(
        "duration = 1\nfast = true\nreplays = [{ file = 'walks.csv' }]\n"
        "[[nodes]]\nboard = 'mine.toml'\nbehaviours.custom = [{ kind = 'rule.py:Idle' }]"
    )
    twin.run(project / "site.toml", out=project / "first", record=True)
    moved = project.rename(tmp_path / "shared")
    assert not [path.name for path in (moved / "first").iterdir() if b"client-x" in path.read_bytes()]
    for saved in (read_run(moved / "first"), twin.open_recording(moved / "first")):
        assert (saved.missing, saved.scenario.replays[0].file) == ([], moved / "walks.csv")
        assert saved.scenario.nodes[0].board == str(moved / "mine.toml")
