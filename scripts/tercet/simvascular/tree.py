"""svFSI.inp and svMultiPhysics's XML, which spell one tree of settings in two ways."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NoReturn
from xml.parsers import expat

from .text import Text, read_lines, read_text


@dataclass(eq=False)
class Setting:
    key: str  # in lower case, with spaces between its words
    value: Text
    children: list[Setting] = field(default_factory=list)
    is_read: bool = False

    def add(self, key: str, value: Text) -> Setting:
        self.children.append(Setting(" ".join(key.lower().replace("_", " ").split()), value))
        return self.children[-1]

    def all(self, key: str) -> list[Setting]:
        found = [child for child in self.children if child.key == key]
        for child in found:
            child.is_read = True
        return found

    def find(self, key: str) -> Setting | None:
        found = self.all(key)
        if len(found) > 1:
            found[1].value.refuse(f"{key!r} is already given on line {found[0].value.line}")
        return found[0] if found else None

    def need(self, key: str) -> Setting:
        return self.find(key) or self.value.refuse(f"{key!r} is missing here")

    def word(self, key: str) -> str:
        """In lower case, and empty if it is not given."""
        found = self.find(key)
        return found.value.word if found else ""

    def allow(self, key: str, *words: str) -> None:
        """Refuses any other value."""
        if (found := self.find(key)) and found.value.word not in words:
            found.refuse_to_drop(f"make it {words[0]!r}")

    def refuse_to_drop(self, cure: str = "remove it") -> NoReturn:
        self.value.refuse_to_drop(repr(f"{self.key}: {self.value.text}".strip(": ")), cure)

    def number(self, key: str) -> float:
        found = self.find(key)
        return found.value.number(f"a number for {key!r}") if found else 0


def read_braces(path: Path) -> Setting:
    """Lines of KEY: VALUE, where braces hold the children of the setting before them."""
    parents = [Setting("", Text("", path, 1))]
    for line in read_lines(path):
        for token in filter(None, map(str.strip, re.split(r"([{}])", line.text))):
            if token == "{" and parents[-1].children:
                parents.append(parents[-1].children[-1])
            elif token == "}" and len(parents) > 1:
                parents.pop()
            elif token in "{}":
                line.refuse(f"this {token} belongs to no setting")
            else:
                key, _, value = token.partition(":")
                parents[-1].add(key, line.part(value))
    if len(parents) > 1:
        parents[-1].value.refuse("its { is never closed")
    return parents[0]


def read_xml(path: Path) -> Setting:
    """An element's value is its name, type or model if it has one, and otherwise its text."""
    parents = [Setting("", Text("", path, 1))]
    parser = expat.ParserCreate()

    def start(tag: str, attributes: dict[str, str]) -> None:
        label = attributes.get("name") or attributes.get("type") or attributes.get("model", "")
        parents.append(parents[-1].add(tag, Text(label, path, parser.CurrentLineNumber)))

    def add_text(text: str) -> None:
        parents[-1].value.text += text

    def end(_: str) -> None:
        value = parents.pop().value
        value.text = value.text.strip()

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler = add_text
    # The solver allows -- in a comment and space before the declaration, which XML does not.
    skipped = re.compile(r"<!--.*?-->|<\?xml.*?\?>", re.DOTALL)
    try:
        parser.Parse(skipped.sub(lambda found: "\n" * found[0].count("\n"), read_text(path)), True)
    except expat.ExpatError as error:
        Text("", path, error.lineno).refuse(f"this is not XML: {expat.ErrorString(error.code)}")
    top = parents[0].children[0]
    return parents[0] if top.key.startswith("add ") else top  # a part that others would include
