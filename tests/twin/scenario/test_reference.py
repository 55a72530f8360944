"""docs/keys.md says what the schema does. After a change to that, run this file to write the page again."""

import json
import re
from pathlib import Path

from twin import Scenario

DOCS = Path(__file__).parents[3] / "docs"
SCHEMA = Scenario.model_json_schema()
INTRODUCTION = """# Every key

Each table of a [site file](scenarios.md), with its class in Python. The page beside it says what the keys mean, and
what an unset one does; `options` are for [plug-ins](plugins.md). A `dict` serves in place of any class.

A time is seconds or text such as `"3min"`, up to 366 days. A place is `[x, y]` in metres, each within 100 km.
[Limits](limits.md) has what holds for several keys together.
"""
PAGES = {
    "scenarios.md": "Scenario Location Node Detector Appearance Tracker",
    "world.md": "Site Fence Gate Building Tree Paving Footpath Person Thing Traffic Nuisance Replay",
    "night.md": "Lamp Camera",
    "devices.md": "Camera Head",
    "power.md": "Weather Power Battery Panel MotionSensor",
    "behaviours.md": "Zone Behaviours Example Landmark",
    "plugins.md": "CustomBehaviour",
    "link.md": "Radio Gateway GatewayOrder Channel",
    "hardware.md": "NodeDevices",
    "gateway.md": "GatewayDevices",
    "deploy.md": "NodeDevices GatewayDevices",
    "objects.md": "Search Sampler",
    "patrols.md": "Patrol Preset",
    "sweep.md": "Incidents",
    "faults.md": "Fault",
}


def pages_of(name):
    return sorted(page for page, names in PAGES.items() if name in names.split())


def given(schema):
    return next((part for part in schema.get("anyOf", ()) if part.get("type") != "null"), schema)


def class_in(schema):
    schema = given(schema)
    return class_in(schema["items"]) if "items" in schema else schema.get("$ref", "").rpartition("/")[2]


def tables(name="Scenario", schema=SCHEMA, path=""):
    yield name, schema, path
    for key, field in schema["properties"].items():
        if inner := class_in(field):
            yield from tables(inner, SCHEMA["$defs"][inner], f"{path}.{key}".lstrip("."))


def figure(number):
    return f"{number:,.10g}" if number < 1e10 else f"2^{int(number).bit_length() - 1}"


def span(schema):
    """Bounds that narrow a shared type come under pydantic's own names."""
    low = next(((key, schema[key]) for key in ("gt", "ge", "exclusiveMinimum", "minimum") if key in schema), None)
    high = next(((key, schema[key]) for key in ("le", "exclusiveMaximum", "maximum") if key in schema), None)
    is_time = schema.get("maximum") == 366 * 86400
    kind = "a time" if is_time else "a whole number" if schema["type"] == "integer" else "a number"
    if low and high and low[1] == high[1]:
        return f"only `{low[1]}`"
    above = low and low[0] in ("gt", "exclusiveMinimum")
    words = [f"{'above' if above else 'from'} {figure(low[1])}"] if low else []
    if high and not (is_time and high[0] == "maximum"):
        bounds = ("and below", "and up to") if above else ("to below", "to")
        words.append(f"{bounds[high[0] != 'exclusiveMaximum']} {figure(high[1])}")
    return kind if is_time and words == ["from 0"] else " ".join([kind, *words, *["s"] * is_time])


def takes(schema):
    schema = given(schema)
    if "$ref" in schema:
        return f"[{class_in(schema)}](#{class_in(schema).lower()})"
    if words := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return ", ".join(f"`{word}`" for word in words)
    if parts := schema.get("prefixItems"):
        if parts[0].get("minimum") == -100_000:
            return "a place" + " and a height from 0.01" * (len(parts) == 3)
        return f"a list of {len(parts)}, each {takes(parts[0])}"
    if schema["type"] == "array":
        least = max(schema.get("minItems", 0), schema.get("minLength", 0))
        return f"a list of {f'{least} to' if least else 'up to'} {schema['maxItems']:,}: {takes(schema['items'])}"
    if schema["type"] == "string":
        kinds = {"path": "a file", "password": "a URL", "date-time": "a time of day, or a date and time"}
        return "a name" if schema.get("maxLength") == 60 else kinds.get(schema.get("format"), "text")
    return {"boolean": "true or false", "object": "a table of your own keys"}.get(schema["type"]) or span(schema)


def default(key, schema):
    field = schema["properties"][key]
    if key in schema.get("required", ()):
        return "required"
    if field.get("default") in (None, []):
        return "unset"
    if (schema["title"], key) == ("Scenario", "name"):
        return "the file's name"
    if class_in(field):
        return "one, with its defaults" if isinstance(field["default"], list) else "its defaults"
    return f"`{json.dumps(field['default'])}`"


def reference():
    parts, found = [INTRODUCTION], list(tables())
    for name, schema in {name: schema for name, schema, _ in found}.items():
        paths = " and ".join(f"`{path}`" if path else "The top level" for own, _, path in found if own == name)
        rows = [f"| `{key}` | {default(key, schema)} | {takes(field)} |" for key, field in schema["properties"].items()]
        rows += ["| `calibration` | unset | a folder |"] * (name == "Node")  # which is taken in before the check
        links = " and ".join(f"[{page.removesuffix('.md')}]({page})" for page in pages_of(name))
        about = f"{paths}. See {links}."
        parts.append("\n".join([f"## {name}", "", about, "", "| Key | Default | Takes |", "|---|---|---|", *rows, ""]))
    return "\n".join(parts)


def test_the_page_of_keys_has_each_with_its_default_and_range():
    assert (DOCS / "keys.md").read_text("utf-8") == reference(), f"run python {__file__}"


def test_every_key_is_explained_on_a_page_that_it_is_sent_to():
    unexplained = []
    for name, schema, _ in tables():
        text = "".join((DOCS / page).read_text("utf-8") for page in pages_of(name))
        words = {"options", *re.findall(r"\w+", " ".join(re.findall(r"```.*?```|`.*?`", text, re.S)))}
        unexplained += [f"{name}.{key}" for key in schema["properties"] if key not in words]
    assert not unexplained


if __name__ == "__main__":
    (DOCS / "keys.md").write_text(reference(), "utf-8")
