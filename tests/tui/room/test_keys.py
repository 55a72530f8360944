"""Every key, pressed by Textual's Pilot. A step is keys, what is then on the screen, and after "not" what is not."""

import errno
from unittest.mock import Mock

import pytest
from textual.events import Key

from tui.room.app import Room
from tui.room.card import CLOSES, MOVES, PICKS
from tui.room.keys import ACTIONS
from tui.room.picker import Options, Picker
from twin.control.choices import Choice

PACE = [
    ("plus", "Paused 2x"),
    ("equals_sign", "Paused 4x"),
    ("minus", "Paused 2x"),
    ("full_stop", "fast mode", "not", "unknown"),
    ("comma", "Only a recording can go back"),
    ("space", "▶ 2x", "not", "Paused", " 0:00/"),
    ("plus plus plus plus plus plus plus", "Finished", "0:30/0:30", "✓ 1 caught", "✗ 1 missed"),
    ("right", "The run is over"),
]
STEERING = [
    ("right", "by hand 10° -18° 1.0x", "r patrol"),
    ("left left", "by hand -10° -18°"),
    ("up", "by hand -10° -13°"),
    ("down down", "by hand -10° -23°"),
    ("z z", "-23° 1.8x"),
    ("x", "-23° 1.3x"),
    ("r", "gate back on patrol", "not", "by hand"),
    ("i", "Add an intruder"),
    ("q", "not", "Add an intruder"),
    ("i j j k enter", "intruder added: running"),
    ("f", "Add a fault", "power cut", "not", "covered camera"),
    ("escape", "not", "Add a fault"),
    ("f end home pagedown pageup j k enter", "Power cut, for how long?"),
    ("down enter", "fault added: power cut at gate for"),
    ("space", "gate: no power", "Fault power cut at gate"),
]
LOOKING = [
    ("2", "Camera", "not", "Map", "Timeline"),
    ("3", "Map", "├────────────┤10 m", "not", "Camera"),
    ("m", "├─────────────┤10 m"),
    ("4", "Board", "EU433 SF9", "Mailboxes", "uplink"),
    ("5", "Timeline", "Evidence", "not", "Board"),
    ("tab", "Camera", "Map", "Timeline"),
    ("shift+tab", "Evidence"),
    ("1", "Camera", "gate 1/2"),
    ("n", "shed 2/2", "pan 90°"),
    ("l", "Which node?"),
    ("up enter", "gate 1/2"),
    *(
        step
        for key in ("escape", "q", "f1", "enter", "space")
        for step in [("question_mark", "Keys"), (key, "not", "Keys")]
    ),
    ("f1", "Steer by hand", "not", "Go to the chosen one"),
    ("question_mark", "Paused", "not", "Keys"),
    ("o", "What shall we watch?", "courtyard"),
    ("escape", "Camera"),
]
PLAYBACK = [
    ("right right", " 0:10/0:30", "recording"),
    ("left", " 0:05/"),
    ("pagedown", " 0:08/"),
    ("pageup", " 0:05/"),
    ("full_stop full_stop full_stop full_stop full_stop", " 0:06/"),
    ("comma comma comma", " 0:05/"),
    ("end", "Finished"),
    ("enter", "missed: never in view", "No camera was looking there.", "Change the patrol"),
    ("k", "gate raised running", "On air", "not", "No camera"),
    ("j", "No camera"),
    ("up", "On air"),
    ("down g", " 0:02/"),
    ("home", " 0:00/"),
    ("escape", "Camera", "not", "Evidence"),
    ("z", "A recording cannot be changed"),
    ("i", "Only a simulated camera"),
]
ELSEWHERE = {"p", "q", "ctrl+c"}  # below, and in test_pictures.py


async def follow(visitor, steps):
    await visitor.sees("Paused 1x")
    for keys, *texts in steps:
        wanted = texts[: texts.index("not")] if "not" in texts else texts
        await visitor.press(keys, *wanted, without=texts[len(wanted) + 1 :])


@pytest.mark.parametrize("steps", [PACE, STEERING, LOOKING], ids=["pace", "steering", "looking"])
def test_keys_in_a_simulation(visit, steps):
    visit("yard", lambda visitor: follow(visitor, steps))


def test_keys_in_a_recording(visit, recorded):
    visit(recorded, lambda visitor: follow(visitor, PLAYBACK))


def test_no_binding_is_left_out():
    pressed = {key for keys, *_ in (*PACE, *STEERING, *LOOKING, *PLAYBACK) for key in keys.split()}
    bound = {key for owner in (Room, Options, Picker) for each in owner.BINDINGS for key in each.key.split(",")}
    assert {*bound, *ACTIONS, *MOVES, *PICKS, *CLOSES} <= pressed | ELSEWHERE


@pytest.mark.parametrize(("source", "keys"), [("yard", "q"), ("yard", "i ctrl+c"), (None, "q"), (None, "escape")])
def test_quitting(visit, source, keys):
    async def script(visitor):
        await visitor.sees("Paused" if source else "What shall we watch?")
        await visitor.pilot.press(*keys.split())
        await visitor.until(lambda: visitor.room.return_code == 0)

    visit(source, script)


def test_it_can_quit_by_itself_at_the_end(visit, recorded):
    async def script(visitor):
        await visitor.sees("Paused")
        await visitor.pilot.press("end")
        await visitor.until(lambda: visitor.room.return_code == 0)

    visit(recorded, script, quit_at_end=True)


def test_a_click_chooses_a_line_or_seeks(visit, recorded):
    async def script(visitor):
        await follow(visitor, [("5", "Each incident's delay")])
        await visitor.pilot.click("Timeline", (10, 2))
        await visitor.sees("No camera was looking there.")
        await visitor.pilot.click("Timeline", (44, 0))
        await visitor.sees(" 0:15/")
        await visitor.press("l", "Which node?")
        await visitor.pilot.click("Card", (5, 2))
        await visitor.sees("shed 2/2")

    visit(recorded, script)


def test_the_picker_says_why_a_file_does_not_open_and_opens_one_after_another(visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "[red]\x1b[2J.toml").write_text("fast = true\n[site]\nfences = 7")

    async def script(visitor):
        await visitor.sees("[red]\ufffd[2J.toml  site file")
        marked = [strip.text.split()[0] for strip in visitor.strips if any(each.style.bgcolor.number for each in strip)]
        assert marked == ["[red]\ufffd[2J.toml"]
        await visitor.press("j k enter", "site.fences")
        for name in ("first", "second"):
            next(tmp_path.iterdir()).write_text(f"name = '{name}'\nfast = true\n[site]")
            await visitor.press("enter" if name == "first" else "o enter", f"{name} · node")

    assert [remote.failure for remote in visit(None, script).remotes] == [None] * 3


def typed(visitor, keys):
    """All at once, as over a slow line. Pilot would wait for the room between them."""
    for key in keys.split():
        visitor.room.post_message(Key(key, None))


def test_keys_typed_twice_open_one_picker_and_one_run(visit, recorded, monkeypatch):
    monkeypatch.setattr("tui.room.app.choices", lambda: [Choice(recorded, "recording", "")])

    async def script(visitor):
        await visitor.sees("What shall we watch?")
        typed(visitor, "enter enter enter")
        await visitor.sees("Paused")
        typed(visitor, "o o")
        await visitor.sees("What shall we watch?")
        await visitor.press("escape", "Paused")

    assert len(visit(None, script).remotes) == 1


def test_with_no_process_to_be_had_it_says_so_and_lists_no_options(visit, monkeypatch):
    monkeypatch.setattr(
        "twin.control.remote.Remote.__init__", Mock(side_effect=OSError(errno.EMFILE, "Too many open files"))
    )

    async def script(visitor):
        await visitor.until(lambda: visitor.room.return_code == 1)
        assert "Too many open files" in str(*visitor.room._exit_renderables)

    visit("yard", script)
