"""Names the likely cause of a file's not being TOML. It never repeats the line, which may hold a password."""

import re

_STRING_OR_COMMENT = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|#.*""")

# What the line holds outside its strings, and the cure. The first that fits is given.
_SLIPS = (
    (r"^\s*```", "remove the code fence"),
    (r"^\s*\{", "this looks like JSON: write key = value under [tables]"),
    (r"[\u2018-\u201f\u00ab\u00bb]", 'a word processor has curled the quotes: type straight ones, as in name = "gate"'),
    (r"[^\S \t]|[\u200b-\u200f\ufeff]", "it holds a no-break or invisible space, as a web page does: type it again"),
    (r"[\u2010-\u2015\u2212]", "it holds a dash for a minus sign: type a plain -"),
    (r"^\s*(//|;)", "a comment starts with #"),
    (r"[=,\[]\s*(True|False|TRUE|FALSE|yes|no|on|off)\s*([,\]}]|$)", "write true or false, in lower case"),
    (r"=\s*-?\d+,\d", "write a decimal point, not a comma"),
    (r"(?<![\w.])\.\d|\d\.(?!\w)", "a decimal point needs a digit on each side, as in 0.5"),
    (r"=\s*\(", "a list goes in square brackets"),
    (r"=\s*$", "the value is missing: add it, or remove the key"),
    (r"""["']""", "a quote is not closed"),
    (r"^\s*[\w.-]+\s*:", "write key = value, not key: value"),
    (
        r"=\s*(?!true|false|nan|inf)([^\W\d]|[\d.]+\s*[^\W\de]|\d+:)",
        'put text in quotes, as in "3min", and no unit on a number',
    ),
    (r"^[^}]*\{[^}]*$", "a table in braces must end on the same line"),
)


def diagnosis(text: str, error: Exception) -> str:
    """`error` is the parser's, which ends with where it stopped."""
    said, lines = str(error), text.split("\n")
    if re.match("Cannot (declare|overwrite|mutate|redefine)|Duplicate", said):
        return f"{said}: it is given twice. Each item of a list, such as a node, starts with [[double brackets]]"
    place = re.search(r"at line (\d+),", said)
    line = lines[int(place[1]) - 1] if place else lines[-1]
    if re.match("Unescaped|Invalid hex|Escaped character", said) or re.search(r'\\"\s*$', line):
        return f"{said}: a backslash starts an escape: write a path with forward slashes, or in 'single quotes'"
    bare = _STRING_OR_COMMENT.sub(lambda found: "" if found[0][0] == "#" else "0 ", line)
    cure = next((cure for pattern, cure in _SLIPS if re.search(pattern, bare)), "check its brackets and commas")
    return f"{said}: {cure}"
