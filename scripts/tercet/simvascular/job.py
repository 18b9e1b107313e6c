"""What the input files of a SimVascular solver say of the faces and the fluid."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from .text import Text


@dataclass
class Condition:
    """A face's table in the deck."""

    type: str
    keys: dict[str, float | str] = field(default_factory=dict)
    waveform: Path | None = None
    reason: str = field(default="", compare=False)


def outlet(kind: str, **keys: float) -> Condition:
    """Pressures of 0 are left out. As an initial one, 0 would replace the automatic start."""
    return Condition(kind, {k: v for k, v in keys.items() if v != 0 or not k.endswith("pressure")})


def windkessel(values: list[float], distal_pressure: float, initial: float = 0) -> Condition:
    return outlet(
        "rcr",
        proximal_resistance=values[0],
        capacitance=values[1],
        distal_resistance=values[2],
        distal_pressure=distal_pressure,
        initial_pressure=initial,
    )


@dataclass
class Job:
    faces: dict[str, Condition] = field(default_factory=dict)
    fluid: dict[str, float] = field(default_factory=dict)  # by the deck's keys
    files: list[Path] = field(default_factory=list)

    def set_face(self, name: str, condition: Condition, source: Text) -> None:
        condition.reason = source.place
        earlier = self.faces.setdefault(name, condition)
        if earlier != condition:
            source.refuse(
                f"{name!r} has other values at {earlier.reason}: keep one, or choose the files "
                "with --values"
            )

    def set_fluid(self, key: str, source: Text) -> None:
        what = f"the {key.replace('_', ' ')}"
        value = source.amount(what)
        if value == 0:
            source.refuse(f"{what} must be above 0")
        if self.fluid.setdefault(key, value) != value:
            source.refuse(f"{what} was given as {self.fluid[key]}: choose the files with --values")
