"""Takes the README's picture of the control room from a real tmux. With a file, it draws any capture of a pane.

    python -m benchmarks.room_shots                     # docs/images/room.png
    tmux capture-pane -pe > pane.txt; python -m benchmarks.room_shots pane.txt pane.png

It needs tmux and the font DejaVu Sans Mono. Blocks and braille are drawn to fill their cells, as terminals do.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont
from rich.ansi import AnsiDecoder
from rich.cells import cell_len
from rich.console import Console
from rich.terminal_theme import TerminalTheme

_CELL = (8, 16)
_USUAL = ("16181e", "eb6469", "82c878", "e6c369", "649beb", "c882e1", "5abecd", "d6dae2")
_BRIGHT = ("6e737d", "ff5555", "5afa6e", "ffeb5a", "82b4ff", "f096ff", "6ef0ff", "ffffff")
_COLOURS = [tuple(bytes.fromhex(code)) for code in (*_USUAL, *_BRIGHT)]
_THEME = TerminalTheme(_COLOURS[0], _COLOURS[7], _COLOURS[:8], _COLOURS[8:])
_QUARTERS = " ▘▝▀▖▌▞▛▗▚▐▜▄▙▟█"
_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))


def drawn(capture: str) -> Image.Image:
    lines, (across, down) = list(AnsiDecoder().decode(capture.removesuffix("\n"))), _CELL
    picture = Image.new("RGB", (max(line.cell_len for line in lines) * across, len(lines) * down))
    pen, console = ImageDraw.Draw(picture), Console()
    pen.rectangle((0, 0, *picture.size), _THEME.background_color)
    fonts = [ImageFont.truetype(f"DejaVuSansMono{weight}.ttf", 13) for weight in ("", "-Bold")]
    for row, line in enumerate(lines):
        x, y = 0, row * down
        for text, style, _ in line.render(console):
            ink = style.color.get_truecolor(_THEME) if style and style.color else _THEME.foreground_color
            paper = style.bgcolor.get_truecolor(_THEME, False) if style and style.bgcolor else _THEME.background_color
            ink, paper = (paper, ink) if style and style.reverse else (ink, paper)
            ink = tuple((3 * a + 2 * b) // 5 for a, b in zip(ink, paper, strict=True)) if style and style.dim else ink
            for glyph in text:
                pen.rectangle((x, y, x + across - 1, y + down - 1), paper)
                _glyph(pen, x, y, glyph, ink, fonts[bool(style and style.bold)])
                x += across * cell_len(glyph)
    return picture


def _glyph(pen: ImageDraw.ImageDraw, x: int, y: int, glyph: str, ink: tuple[int, ...], font: ImageFont.FreeTypeFont):
    if glyph in _QUARTERS:
        for bit in range(4):
            left, top = x + bit % 2 * 4, y + bit // 2 * 8
            if _QUARTERS.index(glyph) >> bit & 1:
                pen.rectangle((left, top, left + 3, top + 7), ink)
    elif "\u2800" <= glyph <= "\u28ff":
        for bit, (column, row) in enumerate(_DOTS):
            if ord(glyph) >> bit & 1:
                pen.rectangle((x + 4 * column + 1, y + 4 * row + 1, x + 4 * column + 2, y + 4 * row + 2), ink)
    else:
        pen.text((x, y), glyph, ink, font)


def _capture(folder: str) -> str:
    """The courtyard's recording, just after its gathering has been alerted."""
    tmux, command = ["tmux", "-u", "-S", f"{folder}/tmux"], [sys.executable, "-m", "tui"]
    subprocess.run([*command, "run", "courtyard", "--duration", "105s", "--out", f"{folder}/run"], check=True)

    def pane() -> str:
        return subprocess.run([*tmux, "capture-pane", "-peN"], check=True, capture_output=True, text=True).stdout

    room = [*command, "tui", f"{folder}/run", "--paused"]
    session = ["new-session", "-d", "-x", "160", "-y", "44", *room, ";", "set", "status", "off"]
    subprocess.run([*tmux, *session], check=True, env=os.environ | {"COLORTERM": "truecolor"})
    try:
        for wanted, keys in (("Paused", ["End", "Left", "Left"]), ("1:35", [])):
            while wanted not in pane().partition("\n")[0]:
                time.sleep(0.5)
            subprocess.run([*tmux, "send-keys", *keys], check=True)
        time.sleep(3)
        return pane()
    finally:
        subprocess.run([*tmux, "kill-server"], check=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        drawn(Path(sys.argv[1]).read_text()).save(sys.argv[2])
    else:
        with tempfile.TemporaryDirectory() as scratch:
            (path := Path("docs/images/room.png")).parent.mkdir(exist_ok=True)
            drawn(_capture(scratch)).quantize(256, Image.Quantize.FASTOCTREE).save(path, optimize=True)
