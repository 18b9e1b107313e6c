"""Imported first by a tool whose status 1 is a verdict, so that a failed import gives 2 instead."""

import sys
from types import TracebackType


def explain(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
    if not isinstance(error, Exception):
        return sys.__excepthook__(kind, error, trace)
    print(f"error: {sys.executable} cannot load this tool: {error}", file=sys.stderr)
    sys.exit(2)


sys.excepthook = explain
