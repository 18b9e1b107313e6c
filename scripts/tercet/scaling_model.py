"""Projects weak scaling from a model of each app's traffic. Nothing is run or measured."""

import argparse
import math
from dataclasses import dataclass


@dataclass
class Traffic:
    """Of one rank in one step."""

    halo_bytes: float
    messages: float
    reductions: float
    gathered_bytes: float = 0


def hydro(cells: int, sides: int = 4) -> Traffic:
    """A block of cells², with neighbours on so many sides. Five fields go six cells deep."""
    return Traffic(8 * 5 * 6 * cells * sides, sides + (0, 0, 1, 2, 4)[sides], 1.1)


def vms(cells: int, sides: int = 6) -> Traffic:
    """A cube of cells³ with an outlet. A node on a side has about 4/3 partial sums, of 7 values."""
    return Traffic(8 * 7 * 4 / 3 * cells**2 * sides, 26 if sides == 6 else 2**sides - 1, 2)


def fine_doubles(pressure: float, velocity: float, scalar: float) -> float:
    """What a surface point sends. CG iterates in floats, and finds its residual again once."""
    return 15 + pressure + (3 * velocity + scalar) / 2


def bdf(
    side: int, ranks: int, pressure: float, velocity: float, scalar: float, degree: int = 7
) -> Traffic:
    """A periodic box of side³ elements, given the iterations to each default tolerance."""
    elements, layer = side**3 / ranks, side**2
    faces = 2 * min(elements, layer) + (2 * side if elements < layer else 0)
    sums = 7 + pressure + velocity + scalar
    components = fine_doubles(pressure, velocity, scalar)
    nodes = elements * degree**3
    # Each pressure iteration transposes twice. Elements and planes part once a rank has no layer.
    moved = 2 * nodes * (ranks - 1) / ranks
    moved += (
        layer * (degree + 1) ** 2 if elements >= layer else nodes + elements * (degree + 1) ** 3
    )
    return Traffic(
        8 * (components * faces * (degree + 1) ** 2 + pressure * moved),
        sums * (min(2, ranks - 1) if elements >= layer else 8) + pressure * 2 * (ranks - 1),
        9 + 3 * pressure + 2 * (velocity + scalar),
    )


def bdf_multigrid(
    side: int,
    ranks: int,
    pressure: float,
    velocity: float,
    scalar: float,
    degree: int = 7,
    gathered: int = 5000,
) -> Traffic:
    """The same box with multigrid, on a cube of ranks. The degree must be 7 or 1.

    Every rank solves a level of up to `gathered` rows alone, as CoarseLimits says.
    """
    along = round(ranks ** (1 / 3))
    touching, facing = (26, 6) if along > 2 else (7, 3)
    surface = 6 * (side / along) ** 2  # faces of elements
    fine, middle = (degree + 1) ** 2, 16 if degree > 1 else 0  # points on such a face
    smoothed_sums, layers = (15, 8) if degree > 1 else (7, 0)
    # Each algebraic level has about 1/3.2 of the rows of the last, and exchanges six times.
    # Together they send about 12 values a face. Both figures are fitted to counters.
    levels = math.ceil(math.log(side**3 / gathered, 3.2)) if side**3 > max(gathered, 10_000) else 0
    doubles = fine_doubles(pressure, velocity, scalar) * fine + pressure * (12 if levels else 0)
    singles = pressure * ((11 if degree > 1 else 7) * fine + 12 * middle + 2 * 4)
    sums = 8 + velocity + scalar + pressure * (3 + smoothed_sums + 6 * levels)
    # A node on an edge of the rank's block goes to three ranks, where two faces count it twice.
    edges = 1 + 2 * along / (side * (degree + 1))
    return Traffic(
        surface * edges * (8 * doubles + 4 * singles),
        sums * touching + pressure * layers * facing,
        10 + 4 * pressure + 2 * (velocity + scalar),
        pressure * 8 * side**3 / 3.2**levels,
    )


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="project-scaling", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("--gpus", type=int, default=1000)
    parser.add_argument("--memory", type=float, default=1500, help="GB/s that the kernels reach")
    parser.add_argument(
        "--link", type=float, default=12, help="GB/s of a GPU's messages, through its host"
    )
    parser.add_argument(
        "--latency", type=float, default=5, help="microseconds for each message or hop"
    )
    options = parser.parse_args()
    if min(options.gpus - 1, options.memory, options.link) <= 0:
        parser.error("there must be at least two GPUs, and positive rates")
    side, larger_side = (round(own * options.gpus ** (1 / 3)) for own in (16, 20))
    # The bytes that the kernels move for a cell, point or element are those of --profile.
    apps = [
        ("hydro, 7680² cells", 7680**2 * 80, hydro(7680)),
        (
            "BDF, 16³ elements",
            side**3 / options.gpus * 512 * 2100,
            bdf(side, options.gpus, 1, 1.1, 1.2),
        ),
        (
            "BDF with multigrid, 20³ elements",
            larger_side**3 / options.gpus * 512 * 2800,
            bdf_multigrid(larger_side, options.gpus, 1.1, 1.1, 1.2, gathered=100_000),
        ),
        ("VMS, 6 x 200³ tetrahedra", 6 * 200**3 * 350, vms(200)),
    ]
    print(f"A PROJECTION to {options.gpus} GPUs, with no overlap of messages and work\n")
    print(
        "| Each GPU has | Halo MB | Messages | Reductions | Work, ms | Waiting, ms | Efficiency |"
    )
    print("| --- " * 7 + "|")
    for name, kernel_bytes, traffic in apps:
        work = 1e-6 * kernel_bytes / options.memory
        hops = traffic.messages + traffic.reductions * math.log2(options.gpus)
        wait = (
            1e-6 * (traffic.halo_bytes + traffic.gathered_bytes) / options.link
            + 1e-3 * hops * options.latency
        )
        cells = [1e-6 * traffic.halo_bytes, traffic.messages, traffic.reductions, work, wait]
        numbers = " | ".join(f"{round(cell, 1):g}" for cell in cells)
        print(f"| {name} | {numbers} | {work / (work + wait):.0%} |")
    return 0
