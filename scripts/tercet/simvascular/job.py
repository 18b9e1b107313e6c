"""What the input files of a SimVascular solver say of the mesh, the faces and the fluid."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from .text import Text


@dataclass
class Condition:
    """A face's table in the deck."""

    type: str
    keys: dict[str, float | str] = field(default_factory=dict)
    waveform: Path | None = None  # of an inflow's flow rate, or of an outflow's pressure
    reason: str = field(default="", compare=False)
    has_values: bool = field(default=False, compare=False)  # and not merely a type

    @property
    def is_lumped(self) -> bool:
        return self.type in ("resistance", "rcr")

    @property
    def has_pressure(self) -> bool:
        return self.type == "outflow" and bool(self.keys or self.waveform)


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
    numbers: dict[str, float] = field(default_factory=dict)  # such as the density and scale factors

    def set_face(self, name: str, condition: Condition, source: Text) -> None:
        condition.reason, condition.has_values = source.place, True
        earlier = self.faces.setdefault(name, condition)
        if earlier != condition:
            source.refuse(
                f"{name!r} has other values at {earlier.reason}: keep one, or choose the files "
                "with --values"
            )

    def set_number(self, name: str, value: float, source: Text) -> None:
        if self.numbers.setdefault(name, value) != value:
            source.refuse(
                f"the {name} is {value:g} here, but {self.numbers[name]:g} before: keep one, or "
                "choose the files with --values"
            )

    def set_positive(self, name: str, source: Text) -> None:
        self.set_number(name, source.positive(f"the {name}"), source)

    def set_force(self, force: list[float], source: Text) -> None:
        for axis, value in zip("xyz", force):
            self.set_number(f"force along {axis}", value, source)

    @property
    def force(self) -> list[float]:
        """Per unit mass."""
        return [self.numbers.get(f"force along {axis}", 0) for axis in "xyz"]
