"""What all the tools share: their errors, their output, and reading JSON."""

from __future__ import annotations

import codecs
import io
import json
import os
import sys
import traceback
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn, TextIO

RELEASE = "0.2.0"  # a test holds it to the programs'
RULES = json.loads(Path(__file__).with_name("reference_rules.json").read_bytes())
DEEPEST_JSON = RULES["most_levels"]
LONGEST_JSON_MIB = 256

Json = dict[str, Any]


class InputError(Exception):
    """A fault in the user's files or options."""


class Outlet(io.FileIO):
    """Drops what it cannot write, so that a tool still finishes its files and gives its verdict."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        try:
            return super().write(data)
        except BrokenPipeError:  # the reader has seen enough, as with `| head`
            pass
        except OSError as error:
            self.error = error
        return len(data)


def through_outlet(stream: TextIO | None) -> tuple[TextIO, Outlet]:
    outlet = Outlet(stream.fileno(), "w", closefd=False) if stream else Outlet(os.devnull, "w")
    encoding = stream.encoding if stream else None
    buffer = io.BufferedWriter(outlet)
    return io.TextIOWrapper(buffer, encoding, "backslashreplace", line_buffering=True), outlet


def run_tool(main: Callable[[], int]) -> NoReturn:
    sys.stdout, outlet = through_outlet(sys.stdout)
    sys.stderr, _ = through_outlet(sys.stderr)
    try:
        status = main()
        if outlet.error and status == 0:
            raise InputError(f"standard output: {outlet.error.strerror}")
    except (InputError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        status = 2
    except KeyboardInterrupt:
        status = 130
    except Exception:  # Python's own status would be 1, which is a verdict here
        traceback.print_exc()
        status = 3
    sys.exit(status)


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


@contextmanager
def blaming(path: Path, cause: str) -> Iterator[None]:
    """For code that takes a file's layout on trust: a missing or mistyped part is bad input."""
    try:
        yield
    except KeyError as error:
        raise InputError(f"{path}: {cause}: it lacks {error}") from error
    except (ArithmeticError, AttributeError, IndexError, TypeError, ValueError) as error:
        raise InputError(f"{path}: {cause}: {error}") from error


def refuse_to_overwrite(output: Path, inputs: Iterable[Path | None]) -> None:
    for path in inputs:
        if path and path.exists() and output.exists() and output.samefile(path):
            raise InputError(f"{output} would overwrite the input {path}: give another name")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write. It takes the name only when whole, and never writes through a link."""
    draft = path.with_name(f".tercet-{os.urandom(6).hex()}.partial")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot write it: {error.strerror or error}") from error
    finally:
        if draft.exists():
            draft.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")


def refuse_utf16(path: Path, data: bytes) -> None:
    start = data[:2]
    has_one_zero = len(start) == 2 and start.count(0) == 1
    if has_one_zero or start in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE):
        raise InputError(f"{path}:1: the file is in UTF-16: save it as UTF-8")


def is_too_deep(content: Json) -> bool:
    level: list[object] = [content]
    for _ in range(DEEPEST_JSON + 1):
        groups = (group for group in level if isinstance(group, (dict, list)))
        level = [item for g in groups for item in (g.values() if isinstance(g, dict) else g)]
    return bool(level)


def read_json(path: Path) -> Json:
    with path.open("rb") as file:
        data = file.read((LONGEST_JSON_MIB << 20) + 1)
    if len(data) > LONGEST_JSON_MIB << 20:
        raise InputError(f"{path}: the file is longer than the limit of {LONGEST_JSON_MIB} MiB")
    refuse_utf16(path, data)
    too_deep = f"{path}: this is beyond the limit of {DEEPEST_JSON} nested objects and lists"
    try:
        content = json.loads(data.decode("utf-8-sig"))
    except RecursionError as error:
        raise InputError(too_deep) from error
    except ValueError as error:
        raise InputError(f"{path}: this is not valid JSON: {error}") from error
    if not isinstance(content, dict):
        raise InputError(f"{path}: expected a JSON object")
    if is_too_deep(content):
        raise InputError(too_deep)
    return content
