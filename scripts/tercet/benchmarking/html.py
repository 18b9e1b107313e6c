"""The style and tables of the benchmark's page. All text is escaped here."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 80em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: .6em 0; font-variant-numeric: tabular-nums }
th, td { padding: .2em .6em; border-bottom: 1px solid #ddd; text-align: left }
th { background: #f3f4f6; white-space: pre-line; vertical-align: bottom }
.number { text-align: right }
td { white-space: nowrap; vertical-align: baseline } .fixed td, details td { white-space: normal }
img { max-width: 100% } summary { cursor: pointer }
.table { overflow-x: auto } li { overflow-wrap: anywhere; white-space: pre-line }
.bits { font: .85em monospace } td.change, td.slower { white-space: normal }
details { margin: .3em 0 }
.fixed table { table-layout: fixed; width: 100%; min-width: 56em }
.fixed th:first-child { width: 22% }
.passed { color: #06702f } .failed, .slower { color: #b3261e; font-weight: bold }
.slower { background: #fde7e5 } .warned { color: #8a5300 }
ul.failed { font-weight: normal }
.score { font-size: 1.4em; font-weight: bold }
.verdict { font-size: 1.3em; padding: .4em .7em; border-left: .3em solid; background: #f3f4f6 }
"""


@dataclass(frozen=True)
class Styled:
    value: object
    style: str


def text_of(value: object) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 1000 else f"{value:#.3g}".rstrip(".")
    if isinstance(value, int):
        return f"{value:,}"
    return "" if value is None else str(value)


def element(tag: str, value: object, style: str = "") -> str:
    if isinstance(value, Styled):
        return element(tag, value.value, f"{style} {value.style}".strip())
    attribute = f' class="{style}"' if style else ""
    return f"<{tag}{attribute}>{escape(text_of(value))}</{tag}>"


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], is_fixed: bool = False) -> str:
    """A column with a number in it is set right, heading and all. Fixed tables line up."""

    def is_number(cell: object) -> bool:
        if isinstance(cell, Styled):
            return is_number(cell.value)
        return isinstance(cell, (int, float))

    styles = ["number" if any(map(is_number, column)) else "" for column in zip(*rows)]

    def line(tag: str, cells: Sequence[object]) -> str:
        return "<tr>" + "".join(element(tag, *pair) for pair in zip(cells, styles)) + "</tr>"

    lines = (line("th", headings) if headings else "") + "".join(line("td", row) for row in rows)
    return f'<div class="table{" fixed" * is_fixed}"><table>{lines}</table></div>'


def bullets(lines: Iterable[str], style: str) -> str:
    items = "".join(element("li", line) for line in lines)
    return f'<ul class="{style}">{items}</ul>' if items else ""


def folded(summary: str, body: str) -> str:
    return f"<details>{element('summary', summary)}{body}</details>"
