"""A report or a video never outlives its results, and a user's own file is never taken for one."""

import shutil

import pytest

import twin
from twin.scenario.loading import changed


@pytest.fixture(scope="module")
def brief(site):
    return changed(site, {"duration": 0.6})


@pytest.fixture(scope="module")
def filmed(brief, tmp_path_factory):
    twin.run(brief, out=(folder := tmp_path_factory.mktemp("filmed")), video=True)
    twin.write_report(folder)
    return folder


def others_in(folder):
    return {path.name for path in folder.iterdir() if path.suffix in (".mp4", ".html")}


def test_a_new_run_takes_away_the_video_and_the_report_of_the_one_that_it_replaces(brief, filmed, tmp_path):
    folder = shutil.copytree(filmed, tmp_path / "run")
    shutil.copy(folder / "video.mp4", folder / "kept.mp4")
    shutil.copy(folder / "report.html", folder / "kept.html")
    twin.run(brief, seed=1, out=folder, overwrite=True)
    assert others_in(folder) == {"kept.mp4", "kept.html"}


def test_files_of_those_names_stay_if_they_are_the_user_s_own_or_were_edited(brief, filmed, tmp_path):
    folder = shutil.copytree(filmed, tmp_path / "run")
    (folder / "video.mp4").write_text("my holiday")
    (folder / "report.html").write_bytes((filmed / "report.html").read_bytes().replace(b"<h1>", b"<h1>Dear Ann: "))
    twin.run(brief, seed=1, out=folder, overwrite=True)
    assert others_in(folder) == {"video.mp4", "report.html"}


def test_a_folder_with_a_run_and_a_sweep_is_not_reported_as_either(copied, sweep_folder):
    shutil.copy(sweep_folder / "sweep.json", copied)
    with pytest.raises(twin.InputError, match=r"several results: give .*sweep\.json or .*summary\.json"):
        twin.write_report(copied)
