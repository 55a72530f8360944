"""Site files and scripts, as editors, word processors and Windows save them."""

import sys

import pytest

from twin import InputError, load
from twin.devices.profile import load_profile

SITE = """duration = "90s"
start_time = "2025-11-03 02:00"
[[nodes]]
name = "portón 1"  # 60°
board = "pi4"
patrol.kind = "fixed"
radio.region = "EU868"
[[people]]
does = "fence_jump"
path = [[3, 23], [3, 10]]
"""
SAVED = {
    "Notepad": ("\ufeff" + SITE.replace("\n", "\r\n")).encode(),
    "PowerShell": SITE.replace("\n", "\r\n").encode("utf-16"),
    "old Mac": SITE.replace("\n", "\r").encode(),
    "loose accent and no-break space": SITE.replace("ón ", "o\u0301n\u00a0").encode(),
    "letter case": SITE.replace("pi4", "Pi 4").replace("fixed", "Fixed").replace("EU", "eu").encode(),
    "words": SITE.replace("fence_jump", "Fence jump")
    .replace("90s", "1 minute 30 seconds")
    .replace("02:", "2:")
    .encode(),
}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="site.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("way", SAVED)
def test_a_site_file_reads_the_same_however_it_was_saved(saved, way):
    assert load(saved(SAVED[way])) == load(saved(SITE))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SITE.encode("cp1252"), "line 4: it is not UTF-8"),
        ("", "sets no key"),
        ("name = \u201cyard\u201d", "curled the quotes"),
        ('name = "yard\u201d', "curled the quotes"),
        ("seed\u00a0= 1", "no-break"),
        ("gateway.at = [\u22125, 0, 10]", "dash for a minus"),
        ("weather.air_c = 20,5", "decimal point, not a comma"),
        ("weather.cloud = .5", "a digit on each side"),
        ("fast = True", "in lower case"),
        ("duration = 3min", "put text in quotes"),
        ("name = yard\nseed = 1", "put text in quotes"),
        ("seed: 1", "not key: value"),
        ("seed =\nfast = true", "value is missing"),
        ('name = "yard\nseed = 1', "quote is not closed"),
        ("gateway.at = (1, 2, 3)", "square brackets"),
        ("gateway = {\nat = [1, 2, 3] }", "on the same line"),
        ("[nodes]\n[nodes]", r"\[\[double brackets"),
        ("```toml\nseed = 1\n```", "code fence"),
        (r'site.model = "C:\Users\me\yard.glb"', "forward slashes"),
        (r'site.model = "models\barn.glb"', "forward slashes"),
        (r'nodes = [{ detector.model = "runs\best.onnx" }]', "forward slashes"),
        (f'site.model = "{"x" * 300}"', "name too long" if sys.version_info < (3, 14) else "there is no file"),
        ("[[nodes]]\nduration = 5", "move it above the first"),
        ('"\\u001b[2J" = 1', "unknown key"),
        ("seed = " + "[" * 5000, "not valid TOML"),
        ("seed = " + "9" * 5000, "not valid TOML"),
        ("format = 2\nwarp = true", "reads format 1, not 2: upgrade"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_what_cannot_be_read_gets_one_line_with_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        load(path := saved(content))
    assert str(refusal.value).startswith(str(path)) and str(refusal.value).isprintable()


def test_a_path_from_windows_is_found_on_any_system(saved, tmp_path):
    (tmp_path / "models").mkdir()
    model = saved("", "models/barn.glb")
    assert load(saved(r"site.model = 'models\barn.glb'")).site.model == model


def test_a_name_may_need_joiners(saved):
    assert load(saved('name = "\u0645\u06cc\u200c\u062e\u0627\u0646\u0647"')).name[2] == "\u200c"


def test_a_profile_of_a_later_format_is_refused_for_that(saved):
    with pytest.raises(InputError, match="reads format 1, not 2"):
        load_profile(str(saved('format = 2\nbased_on = "pi6"')))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("import twin\ntwin.Scenario(nodes=[Node()])", "line 2: it cannot be loaded: NameError"),
        ("raise SystemExit(0)", "line 1: it cannot be loaded: SystemExit"),
        ("name = 'portón'".encode("cp1252"), "save it as UTF-8"),
        ("name = 'gate'".encode("utf-16"), "save it as UTF-8"),
        ("name = \u201cgate\u201d", "invalid character"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_script_that_fails_gets_its_line_and_no_traceback(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        load(saved(content, "site.py"))
