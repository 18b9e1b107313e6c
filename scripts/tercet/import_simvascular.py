"""Turns a SimVascular mesh-complete folder into a Gmsh mesh and a deck for tercet-vms."""

from __future__ import annotations

import argparse
from pathlib import Path

from vtkmodules.vtkCommonCore import vtkObject

from .simvascular.deck import BLOOD, deck_text, missing_values, use_waveforms
from .simvascular.faces import given_conditions, type_faces
from .simvascular.job import Condition
from .simvascular.mesh import mesh_files, read_folder, write_msh
from .simvascular.values import files_in, read_job
from .simvascular.waveform import replace_flow
from .tool import InputError, refuse_to_overwrite, warn, write_text


def output_files(output: Path) -> tuple[Path, Path]:
    """The mesh and the deck. A dot in a name such as aorta_0.5 begins no extension."""
    if output.name in ("", ".."):
        raise InputError(f"{output}: name the mesh, as in NAME.msh")
    name = output.stem if output.suffix.lower() in (".msh", ".toml") else output.name
    return output.with_name(f"{name}.msh"), output.with_name(f"{name}.toml")


def waveform_option(text: str) -> tuple[str, Path]:
    """The face, if it names one, and the file."""
    face, _, file = text.partition("=")
    return (face, Path(file)) if file and not Path(text).exists() else ("", Path(text))


def give_waveforms(faces: dict[str, Condition], waveforms: list[tuple[str, Path]]) -> None:
    inlets = [face for face, condition in faces.items() if condition.type == "inflow"]
    given: set[str] = set()
    for face, path in waveforms:
        if not inlets:
            raise InputError("--waveform: pressures or a force drive this flow: give --inlet too")
        takers = [face] if face else [path.stem] if path.stem in inlets else inlets
        if len(takers) > 1:
            raise InputError(
                f"--waveform: {path} could be the flow of any of {', '.join(inlets)}, or their "
                "sum: give each its own as FACE=FILE"
            )
        taker = takers[0]
        if taker not in inlets:
            raise InputError(f"--waveform: {taker!r} is not among the inlets, {', '.join(inlets)}")
        if taker in given:
            raise InputError(f"--waveform: {taker!r} would have two: give each as FACE=FILE")
        given.add(taker)
        replace_flow(faces[taker], path)
    for condition in faces.values():
        if condition.waveform and not condition.waveform.is_file():
            cure = ": give --waveform" if condition.type == "inflow" else ""
            raise InputError(f"{condition.reason}: there is no file {condition.waveform}{cure}")


def value_files(options: argparse.Namespace, folder: Path) -> list[Path]:
    if options.no_values:
        return []
    if options.values:
        for path in options.values:
            if path.is_dir() and not files_in(path):
                raise InputError(f"{path}: this folder holds no input file of a solver")
        return [file for p in options.values for file in (files_in(p) if p.is_dir() else [p])]
    return files_in(folder) + files_in(folder.parent if folder.name else folder / "..")


def import_folder(options: argparse.Namespace) -> None:
    folder: Path = options.folder
    if (folder / "mesh-complete").is_dir():
        folder /= "mesh-complete"
    msh, deck = output_files(options.output)
    values = value_files(options, folder)
    refuse_to_overwrite(
        msh, [*(path for _, path in options.waveform), *values, *mesh_files(folder)]
    )
    if msh.exists() and deck.exists() and msh.samefile(deck):
        raise InputError(f"{msh} and {deck} are one file: give another name")
    if msh.exists() and not options.force:
        raise InputError(f"{msh} exists: give another name, or --force to replace it")

    mesh = read_folder(folder)
    job = read_job(values)
    scale = job.numbers.get("mesh's scale factor", 1)
    mesh.points *= scale
    given = given_conditions(mesh, job, options.inlet, options.wall, options.outlet)
    faces = type_faces(mesh, given, seek_inlets=not options.inlet, has_force=any(job.force))
    give_waveforms(faces, options.waveform)
    refuse_to_overwrite(msh, [condition.waveform for condition in faces.values()])
    period = use_waveforms(faces, deck, job)
    missing = missing_values(faces)
    text = deck_text(msh, faces, job, period, missing)

    msh.parent.mkdir(parents=True, exist_ok=True)
    write_msh(msh, mesh)
    scaled = f", scaled by {scale:g}" if scale != 1 else ""
    print(f"{msh}: {len(mesh.points)} nodes, {len(mesh.tetrahedra)} tetrahedra{scaled}")
    for face, condition in faces.items():
        print(f"  {face}: {len(mesh.faces[face])} triangles, {condition.type} ({condition.reason})")
    if deck.exists():
        print(f"{deck} exists, and is kept as it is: remove it to get the faces above")
        return
    write_text(deck, text)
    for name in sorted(BLOOD.keys() - job.numbers.keys()):
        print(f"No file gives the {name}, so it is that of blood in cm, g and s: {BLOOD[name]}")
    for face, cure in missing.items():
        warn(f"{deck} will be refused until it has values for {face!r}. {cure}")
    print(f"{deck}: {'complete' if missing else 'check'} it, then run it with tercet-vms")


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="import-simvascular", description=__doc__, allow_abbrev=False
    )
    parser.add_argument("folder", type=Path, help="the mesh-complete folder, or the one above it")
    parser.add_argument("output", type=Path, help="NAME.msh, beside which NAME.toml is written")
    parser.add_argument(
        "--waveform",
        type=waveform_option,
        action="append",
        default=[],
        metavar="[FACE=]FILE",
        help="an inlet's .flow file; may repeat",
    )
    for kind in ("inlet", "outlet", "wall"):
        parser.add_argument(
            f"--{kind}",
            action="append",
            default=[],
            metavar="FACE",
            help=f"make this face {'a' if kind == 'wall' else 'an'} {kind}; may repeat",
        )
    values = parser.add_mutually_exclusive_group()
    values.add_argument(
        "--values",
        type=Path,
        action="append",
        metavar="PATH",
        help="rcrt.dat, resistance.dat, solver.inp, a .svpre, svFSI.inp, a solver's .xml, or a "
        "folder of them; may repeat (default: those in or beside mesh-complete)",
    )
    values.add_argument("--no-values", action="store_true", help="read no such files")
    parser.add_argument("--force", action="store_true", help="replace the mesh if it exists")
    options = parser.parse_args()
    vtkObject.GlobalWarningDisplayOff()
    import_folder(options)
    return 0
