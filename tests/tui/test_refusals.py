"""Bad input, given to each command as a user types it."""

import sys
from typing import get_type_hints

import cv2
import numpy as np
import pytest
from typer.main import get_command

from tui.cli import app

NEEDED = {
    "watch": ["frames", "--out", "o"],
    "sweep": ["courtyard"],
    "node": ["kept"],
    "gateway": ["kept"],
}
NUMERIC_FLAGS = [
    (name, option.opts[0])
    for name, each in get_command(app).commands.items()
    for option in each.params
    if get_type_hints(each.callback)[option.name] in (float, float | None) or option.metavar == "TIME"
    if (name, option.name) != ("tui", "duration")  # which asks for a terminal first
]


@pytest.fixture
def refusal(command, contents, tmp_path):
    """The message, which must come alone, with status 2 and no change to any file."""
    (tmp_path / "typo.toml").write_text("[[nodes]]\nbord = 'pi4'")
    (tmp_path / "fake.mp4").write_text("no video")
    (tmp_path / "walks.xlsx").write_bytes(b"PK\x03\x04\x14\0\x06\0")
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/summary.json").write_text("{}")
    (tmp_path / "frames").mkdir()
    cv2.imwrite(str(tmp_path / "frames/1.png"), np.zeros((90, 160), np.uint8))
    (tmp_path / "walk/img1").mkdir(parents=True)
    cv2.imwrite(str(tmp_path / "walk/img1/1.png"), np.zeros((160, 90), np.uint8))
    (tmp_path / "kept/video.mp4").write_text("no video")

    def refuse(*words):
        before, done = contents(), command(*words)
        message = done.stderr.rpartition("--help' for help.\n\n")[2]  # the parser puts the usage above its own
        assert (done.returncode, done.stdout, message.count("\n")) == (2, "", 1), done
        assert contents() == before
        return message

    return refuse


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["run", "typo.toml"], "typo.toml: nodes[0].bord: unknown key: did you mean `board`?"),
        (["run", "--set", "nodes.gate.at=[0,0,-5]"], "at[2]: should be greater than or equal to 0.01"),
        (["run", "--duration", "soon"], '"soon" is no length of time'),
        (["run", "gone.toml"], "there is no scenario gone.toml"),
        (["run", "--out", "kept"], "already exists"),
        (["run", "--out", "typo.toml/a"], "cannot write in typo.toml"),
        (["init", "typo.toml"], "already exists"),
        (["provision", "courtyard", "--out", "kept"], "kept holds other files"),
        (["watch", "gone.mp4", "--out", "o"], "there is no file or folder gone.mp4"),
        (["watch", "walks.xlsx", "--out", "o"], "walks.xlsx is a workbook: save the sheet as CSV"),
        (["fit", "walks.xlsx"], "walks.xlsx is a workbook"),
        (["run", "walks.xlsx"], "walks.xlsx is not plain text"),
        (["run", "x" * 300], "there is no scenario"),
        (["board", "x" * 300], "is no board"),
        (
            ["watch", "x" * 300, "--out", "o"],
            "cannot be used (File name too long)" if sys.version_info < (3, 14) else "there is no file",
        ),
        (["airtime", "--sf", "13"], "sf: should be less than or equal to 12, not 13"),
        (["watch", "frames", "--out", "o", "--fps", "0"], "--fps 0"),
        (["watch", "frames", "--out", "o", "--detector", "fake.mp4"], "fake.mp4"),
        (["watch", "frames", "--out", "o", "--set", "preset=paper"], "SSD MobileNet"),
        (["watch", "frames", "--out", "typo.toml"], "cannot write in typo.toml"),
        (["learn", "frames", "--out", "view.usual"], "footage"),
        (["learn", "rtsp://admin:sesame@127.0.0.1/a", "--out", "view.usual"], "takes recordings, not a live camera"),
        (["learn", "frames@10s-20s", "--out", "view.usual"], "a stretch is FIRST-LAST in frames"),
        (
            ["learn", "frames", "walk/img1", "--out", "view.usual"],
            "walk/img1: the footage has pictures of 160 x 90 and",
        ),
        (["watch", "walk", "--out", "o"], "give walk/img1"),
        (["run", "--out", "typo.toml"], "typo.toml (it is a file)"),
        (["run", "kept/summary.json"], "this looks like JSON"),
        (["run", "--set", "radio.sf=10"], "radio: unknown key: put it under `nodes` or `gateway`"),
        (["run", "--set", "nodes.gate.patrol={kind=fixed}"], '"{kind=fixed}" is not valid TOML'),
        (["run", "--set", "xx=1", "--set", "yy=2"], ": xx, yy: unknown key: use one of"),
        (["run", "--head", "visca"], "a head's URL says where it is"),
        (["run", "--camera", "kept/video.mp4", "--out", "kept", "--video", "--overwrite"], "video.mp4 is an input"),
    ],
)
def test_bad_input_gets_one_message_and_status_2_and_changes_nothing(refusal, words, message):
    assert message in refusal(*words)


@pytest.mark.parametrize(("name", "flag"), NUMERIC_FLAGS)
def test_no_flag_takes_nan_or_infinity(refusal, name, flag):
    for value in ("nan", "inf", "-inf"):
        message = refusal(name, *NEEDED.get(name, ()), f"{flag}={value}")
        assert value in message or flag in message or "finite" in message
