"""Text in a CSV file."""

from twin.wording import harmless


def as_cell(text: str) -> str:
    """A leading apostrophe keeps a spreadsheet from taking it for a formula."""
    is_formula = text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith("\t")
    return "'" * is_formula + harmless(text)
