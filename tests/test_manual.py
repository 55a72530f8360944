"""The manual's examples, commands, paths and links stay true."""

import ast
import pkgutil
import re
from pathlib import Path

import pytest
from typer.main import get_command

from tui.cli import app
from twin import load, run

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGES = "actors|twin|hardware|scenarios|tui"
FOLDERS = f"{PACKAGES}|benchmarks|training|tests|docs"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def code(page):
    """Each line of its blocks, and each span in its text."""
    for index, part in enumerate(re.split(r"^```.*\n", page.read_text(), flags=re.MULTILINE)):
        if index % 2:
            yield from part.replace("\\\n", "").splitlines()
        else:
            yield from re.findall("`(.+?)`", part.replace("\n", " "))


def flags_by_command(command=None, name="ptz-twin"):
    command = command or get_command(app)
    found = {name: {"--help", *(flag for each in command.params for flag in each.opts + each.secondary_opts)}}
    for word, inner in getattr(command, "commands", {}).items():
        found |= flags_by_command(inner, f"{name} {word}")
    return found


def flags_in(text):
    return set(re.findall(r"(?<![\w-])--\w[\w-]*", text))


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "toml")], ids=lambda page: page.name)
def test_every_site_file_example_loads(page, tmp_path):
    for name in ("strolling.py", "parts.py", "yard.glb", "yard.jpg"):
        (tmp_path / name).touch()
    (tmp_path / "walks.csv").write_text("time_s,id,x_m,y_m\n0,1,0,0\n1,1,1,0\n")
    for text in blocks(page, "toml"):
        (tmp_path / "site.toml").write_text(text)
        assert load(tmp_path / "site.toml").model_fields_set - {"name"}


@pytest.mark.parametrize(("index", "file", "kind"), [(0, "strolling.py", "strolling"), (1, "parts.py", "running")])
def test_the_example_plug_ins_catch_their_person(tmp_path, index, file, kind):
    page = ROOT / "docs/plugins.md"
    (tmp_path / file).write_text(blocks(page, "python")[index])
    (tmp_path / "site.toml").write_text(blocks(page, "toml")[index])
    assert [(event.kind, event.alerted) for event in run(tmp_path / "site.toml", duration=8).events] == [(kind, True)]


def test_every_command_line_names_a_real_command_and_its_own_flags():
    flags, wrong = flags_by_command(), []
    lines = [(page, line) for page in PAGES for line in code(page)]
    calls = [(page, call) for page, line in lines for call in re.findall(r"(?:^|bin/|=\w+ )(ptz-twin [^#]+)", line)]
    for page, call in calls:
        command = max((name for name in flags if f"{call} ".startswith(f"{name} ")), key=len)
        is_group = any(name.startswith(f"{command} ") for name in flags)
        if flags_in(call) - flags[command] or (is_group and re.match(" [a-z]", call.removeprefix(command))):
            wrong.append((page.name, call))
    assert len(calls) > len(flags) and not wrong


def test_every_command_is_in_the_overview_and_every_flag_on_some_page():
    overview, flags = " ".join(code(ROOT / "docs/commands.md")), flags_by_command()
    mentioned = flags_in(" ".join(line for page in PAGES for line in code(page)))
    assert [command for command in flags if command not in overview] == []
    options = flags_in(" ".join(flag for own in flags.values() for flag in own))
    assert [flag for flag in options if not {flag, flag.replace("--", "--no-")} & mentioned] == []


def test_every_path_and_name_in_the_source_that_is_cited_exists():
    text = "\n".join(line for page in PAGES for line in code(page))
    paths = re.findall(rf"(?<![\w/.-])(?:{FOLDERS})/[\w./-]*", text)
    paths += [module.replace(".", "/") for module in re.findall(rf"python -m ((?:{FOLDERS})[\w.]*)", text)]
    assert paths and [path for path in paths if not ((ROOT / path).exists() or (ROOT / f"{path}.py").exists())] == []
    for name in re.findall(rf"(?<![\w/.-])(?:{PACKAGES})(?:\.\w+)+", text):
        pkgutil.resolve_name(name)
    for block in (block for page in PAGES for block in blocks(page, "python")):
        for statement in ast.parse(block).body:
            if isinstance(statement, ast.ImportFrom):
                exec(ast.unparse(statement), {})


def test_the_readme_leads_to_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_to_a_page_and_heading(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        linked = page.parent / target if target else page
        assert linked.is_file(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", line).lower().replace(" ", "-") for line in headings], target
