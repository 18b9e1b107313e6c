"""The benchmark's results as one self-contained HTML page, with the verdict and scores first."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from ..tool import Json, blaming, write_text
from .audit import Standing
from .burn_in_plots import burn_in_plots
from .comparison import Column, columns_of, runs_of
from .html import STYLE, Styled, bullets, element, folded, table, text_of
from .plots import roofline, scaling
from .precision import lines_of_refusals
from .results import (
    NOT_RESULTS,
    build_of,
    describe_roof,
    efficiency_of,
    failures_of,
    headline_scores,
    hosts_to_drain,
    label_of,
    name_of_score,
    peak_for,
    run_of,
)


def spread_of(row: Json) -> str:
    return f"{text_of(float(row['least']))} to {text_of(float(row['most']))}"


def score_table(result: Json) -> str:
    names = {device["label"]: device["name"] for device in result["devices"]}
    lines = [
        [
            f"{score['device']}: {names.get(score['device'], '')}",
            name_of_score(score),
            Styled(score["score"], "score"),
            score["unit"],
            spread_of(score),
            *([f"{text_of(score['solution_seconds'])} s"] if "solution_seconds" in score else []),
        ]
        for score in headline_scores(result["rows"])
    ]
    if lines:
        headings = ["Device", "Headline", "Score", "Unit", "Spread", "Time to solution"]
        return table(headings[: len(lines[0])], lines, is_fixed=True)
    if result.get("burn_in_seconds"):
        return ""
    return element("p", "No headline score: it needs hydro-fused, bdf-multigrid and vms verified.")


def precision_table(result: Json) -> str:
    lines = [
        [label_of(row), Styled(row["speedup"], "score"), f"{row['error']:.1e}"]
        for row in result["rows"]
        if "speedup" in row
    ]
    headings = ["Single precision", "Speed-up over double", "Error against double"]
    skipped = bullets(lines_of_refusals(result.get("without_single", {})), "warned")
    return (table(headings, lines) if lines else "") + skipped


def verdict_section(result: Json) -> str:
    rows, failures = result["rows"], failures_of(result)
    passed = sum(row["verdict"] == "passed" for row in rows)
    findings = [row["burn_in"] for row in rows if "burn_in" in row]
    has_laggards = any(found["slow_ranks"] or found["sinking_ranks"] for found in findings)
    verdict, style = "Passed", "passed"
    if failures:
        verdict, style = "FAILED", "failed"
    elif result.get("cut_short"):
        verdict, style = f"Cut short by {result['cut_short']}", "warned"
    elif result.get("loosened"):
        verdict, style = f"Passed, loosened by {' '.join(result['loosened'])}", "warned"
    elif has_laggards:
        verdict, style = "Passed, with slow or sinking ranks", "warned"
    place = f"{result['host']['name']}, {result['date']}"
    remarks = [
        f"{label_of(row)}: {remark}"
        for row in rows
        for remark in filter(None, [row.get("note"), *row.get("warnings", [])])
    ]
    warnings = bullets(remarks, "warned")
    if len(remarks) > 6 and not has_laggards:
        warnings = folded(f"{len(remarks)} warnings and notes", warnings)
    planned = result.get("planned_rows", len(rows))
    headline = f"{verdict}: {passed} of {planned} runs verified on {place}"
    banner = element("p", headline, f"verdict {style}")
    if hosts := hosts_to_drain(result):
        banner += element("p", f"Hosts to drain: {', '.join(hosts)}", "verdict failed")
    if result.get("problem") and not failures:
        first, *causes = Standing.of(result).lines()
        banner += element("p", first, "verdict warned" if causes else "verdict passed")
        banner += bullets(causes, "warned")
    tables = score_table(result) + precision_table(result)
    return banner + bullets(failures, "failed") + tables + warnings


def comparison_section(columns: list[Column], names_files: bool) -> str:
    def title(column: Column) -> str:
        file = column.file.replace("/", "/\N{ZERO WIDTH SPACE}")  # where a long path may break
        return f"{file}\n{column.device}" if names_files else column.device

    headings = ["Run", "Unit"]
    for column in columns:
        headings += [title(column), *([f"over {title(column.base)}"] if column.base else [])]
    lines = []
    for run in runs_of(columns):
        line: list[object] = [run, next(c.rows[run]["unit"] for c in columns if run in c.rows)]
        for column in columns:
            row, change = column.rows.get(run), column.change(run)
            line.append(row and (row["score"] or Styled("failed", "failed")))
            if column.base:
                line.append(Styled(change.text, "slower" if change.is_worse else "change"))
        lines.append(line)
    return "<h2>Side by side</h2>" + table(headings, lines)


def run_table(rows: list[Json]) -> str:
    """A column that no row fills is left out."""
    has_parts = any("cpu_joules" in row for row in rows)

    def cells_of(row: Json) -> Json:
        efficiency = efficiency_of(row, rows)
        return {
            "Run": run_of(row),
            "Verdict": Styled(row["verdict"], "passed" if row["verdict"] == "passed" else "failed"),
            "Score": row["score"],
            "Unit": row["unit"],
            "Spread": spread_of(row) if row["score"] else None,
            "Efficiency": efficiency and f"{efficiency:.0%}",
            "Size": row.get("work"),
            "Steps": row.get("steps"),
            "Seconds": row.get("step_seconds"),
            "With set-up": row.get("solution_seconds") if "problem" in row else None,
            "Checksum": Styled(row["checksum"], "bits") if "checksum" in row else None,
            "CPU joules": row.get("cpu_joules"),
            "GPU joules": row.get("gpu_joules"),
            "Joules": None if has_parts else row.get("joules"),
        }

    lines = list(map(cells_of, rows))
    headings = (
        [key for key in lines[0] if any(line[key] is not None for line in lines)] if lines else []
    )
    return table(headings, [[line[key] for key in headings] for line in lines])


def kernel_table(row: Json, roof: Json | None, cache_megabytes: float) -> str:
    lines: list[list[object]] = []
    for name, kernel in sorted(row["kernels"].items(), key=lambda item: -item[1]["seconds"]):
        seconds = max(kernel["seconds"], 1e-9)
        bandwidth, rate = 1e-9 * kernel["bytes"] / seconds, 1e-9 * kernel["flops"] / seconds
        share, remark = None, None
        if roof and row["ranks"] == 1:
            share = round(100 * max(bandwidth / roof["gb_per_second"], rate / peak_for(row, roof)))
            if kernel["bytes"] / kernel["calls"] < 2 * cache_megabytes * 2**20:
                remark = "may be in cache"
        lines.append([name, kernel["calls"], seconds, bandwidth, rate or None, share, remark])
    traffic = row["communication"]
    waiting = ["waiting for halos", int(traffic["halo_messages"]), traffic["halo_wait_seconds"]]
    lines.append(waiting + [None] * 4)
    headings = ["Kernel", "Calls", "Seconds", "GB/s", "GFLOP/s", "% of roof", ""]
    return folded(f"Kernels of {label_of(row)}", table(headings, lines, is_fixed=True))


def burn_in_section(row: Json) -> str:
    found = row["burn_in"]
    hosts = len({rank["host"] for rank in found["ranks"]})
    summary = (
        f"{found['seconds']:g} s on {hosts} host{'s' * (hosts > 1)}, with at least"
        f" {found['rounds']} rounds of {row['steps']} steps on each rank."
    )
    if found.get("links"):
        summary += f" Links tried: {found['links']}, with {found['shared_rounds']} shared rounds."
    return element("h4", label_of(row)) + element("p", summary) + burn_in_plots(row)


def is_on_one_device(row: Json) -> bool:
    return row["study"] in ("single", "problem") and row["ranks"] == 1


def device_section(result: Json, device: Json) -> str:
    rows = [row for row in result["rows"] if row["device"] == device["label"]]
    timed = [row for row in rows if row["verdict"] == "passed" and "burn_in" not in row]
    roof = device.get("roof")
    html = element("h3", f"{device['label']}: {device['name']}") + run_table(rows)
    html += "".join(burn_in_section(row) for row in rows if "burn_in" in row)
    if roof:
        triad = f"The triad moves {roof['triad_gb_per_second']:.0f} GB/s."
        html += element("p", f"The roof is {describe_roof(roof)}. {triad}")
        html += roofline(roof, [row for row in timed if is_on_one_device(row)])
    cache = 50 if device["is_gpu"] else result["host"]["last_cache_megabytes"]
    return html + scaling(timed) + "".join(kernel_table(row, roof, cache) for row in timed)


def method_of(result: Json) -> str:
    method = f"medians of {result['repeats']} runs after one to warm up"
    if result.get("burn_in_seconds"):
        method = f"a burn-in of {result['burn_in_seconds']:g} s for each app"
    keys = ("problem", "preset", "precision", "fill", "seconds")
    options = [f"--{key} {result[key]}" for key in keys if result.get(key)]
    return f"{method}; {' '.join(options + result.get('loosened', []))}"


def machine_section(result: Json) -> str:
    host, devices = result["host"], result["devices"]
    facts = [
        ["Method", method_of(result)],
        ["Command", shlex.join(result.get("command", [])) or "unknown"],
        ["Launcher", result["launcher"]],
        [
            "System",
            f"{host['system']}; {len(host['cores'])} cores,"
            f" {host['last_cache_megabytes']:.0f} MiB of last cache",
        ],
        ["Thread pinning", host["thread_pinning"]],
        *(
            [
                d["label"],
                f"{d['name']}; {d.get('threads', '?')} threads; driver {d.get('driver') or 'none'}",
            ]
            for d in devices
        ),
        *(
            ["MPI" if key == "mpi" else key.capitalize(), value or "unknown"]
            for key, value in build_of(result).items()
        ),
    ]
    return (
        element("h2", f"{host['name']}, {result['date']}")
        + folded("The machine and the method", table([], facts))
        + "".join(device_section(result, device) for device in devices)
    )


def write_page(path: Path, results: list[Json], objections: Sequence[str] = ()) -> None:
    def section_of_each(section: Callable[[Json], str]) -> str:
        html = ""
        for result in results:
            with blaming(Path(result["file"]), NOT_RESULTS):
                html += section(result)
        return html

    body = section_of_each(verdict_section)
    if objections:
        warning = element("p", f"Not accepted against {results[0]['file']}", "verdict failed")
        body = warning + bullets(objections, "failed") + body
    kind = (
        "comparison"
        if len(results) > 1
        else "burn-in"
        if results[0].get("burn_in_seconds")
        else "benchmark"
    )
    if len(columns := columns_of(results)) > 1:
        body += comparison_section(columns, names_files=len(results) > 1)
    write_text(
        path,
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>Tercet {kind}</title><style>{STYLE}</style>"
        f"<h1>Tercet {kind}</h1>{body}{section_of_each(machine_section)}</html>\n",
    )
