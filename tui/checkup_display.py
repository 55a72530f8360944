"""How `doctor` and `calibrate` show their findings, each as soon as it is made."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout

from rich.table import Table
from rich.text import Text
from typer import Exit

from tui.display import show_json
from tui.text import console, status
from twin.checkup.findings import Finding, summary

_STYLES = {"ok": "green", "note": "cyan", "unknown": "yellow", "fix": "bold red"}
_WIDTHS = 7, 10


@contextmanager
def report(label: str, as_json: bool) -> Iterator[Callable[[Iterable[Finding]], None]]:
    """It ends the command, with status 1 if anything needs fixing. What a user's script prints goes to stderr."""
    stdout, findings, spinner = sys.stdout, list[Finding](), status.status(Text(label))

    def show(coming: Iterable[Finding]) -> None:
        for finding in coming:
            findings.append(finding)
            if not as_json:
                spinner.stop()
                with redirect_stdout(stdout):
                    _show(finding)
                spinner.start()

    with redirect_stdout(sys.stderr), spinner:
        yield show
    whole = summary(findings)
    if as_json:
        show_json(whole)
    else:
        unknown = f" {whole['unknown']} could not be told." * bool(whole["unknown"])
        console.print(f"\n{whole['to_fix'] or 'Nothing'} to fix.{unknown}")
    raise Exit(1 if whole["to_fix"] else 0)


def _show(finding: Finding) -> None:
    if not console.is_terminal:  # one line each, for grep
        words = ": ".join(filter(None, (finding.found, finding.cure)))
        return console.print(f"{finding.verdict:{_WIDTHS[0]}}  {finding.part:{_WIDTHS[1]}}  {words}", soft_wrap=True)
    text, row = Text(finding.found), Table.grid(padding=(0, 2))
    text.append(f"\n→ {finding.cure}" * bool(finding.cure), "bold" if finding.verdict == "fix" else "italic")
    for width in (*_WIDTHS, None):
        row.add_column(width=width, overflow="fold")
    row.add_row(Text(finding.verdict, _STYLES[finding.verdict]), finding.part, text)
    console.print(row)
