"""The benchmark's results as one self-contained HTML page."""

from __future__ import annotations

from collections.abc import Sequence
from html import escape
from pathlib import Path

from .benchmark_plots import roofline, scaling
from .tool import Json, blaming, write_text

STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 66em; margin: 2em auto; padding: 0 1em }
table { border-collapse: collapse; margin: .8em 0; font-variant-numeric: tabular-nums }
th, td { padding: .2em .7em; border-bottom: 1px solid #ddd; text-align: left; vertical-align: top }
th { background: #f3f4f6 } .number { text-align: right } img { max-width: 100% }
.passed { color: #06702f } .failed { color: #b3261e; font-weight: bold } summary { cursor: pointer }
"""


def table(headings: list[str], rows: Sequence[Sequence[object]]) -> str:
    def cell(value: object) -> str:
        if isinstance(value, float):
            return (
                f'<td class="number">{value:,.0f}'
                if value >= 1000
                else f'<td class="number">{value:.3g}'
            )
        if isinstance(value, int):
            return f'<td class="number">{value:,}'
        style = f' class="{value}"' if value in ("passed", "failed") else ""
        return f"<td{style}>{escape(str(value))}"

    head = "".join(f"<th>{escape(heading)}" for heading in headings)
    return (
        f"<table><tr>{head}"
        + "".join("<tr>" + "".join(map(cell, row)) for row in rows)
        + "</table>"
    )


def label_of(row: Json) -> str:
    detail = {"single": "", "sweep": f", size {row['copies']}"}
    return f"{row['device']}, {row['workload']}" + detail.get(
        row["study"], f", {row['study']} on {row['ranks']} ranks"
    )


def comparison(results: list[Json]) -> dict[str, list[Json | None]]:
    """Each label's row in each file."""
    by_label = [{label_of(row): row for row in result["rows"]} for result in results]
    return {label: [rows.get(label) for rows in by_label] for rows in by_label for label in rows}


def change_of(base: Json | None, row: Json | None) -> tuple[str, bool]:
    """In words, and whether it is worse: over 5% slower, with spreads that do not overlap."""
    if row and row["verdict"] != "passed":
        return "failed", True
    if not row or not base or base["verdict"] != "passed":
        return "no pair", False
    ratio = row["score"] / base["score"]
    is_slower = ratio < 0.95 and row["most"] < base["least"]
    return f"{ratio:.2f}x" + (", SLOWER" if is_slower else ""), is_slower


def comparison_section(results: list[Json]) -> str:
    headings = ["Run", "Unit", results[0]["file"]]
    for result in results[1:]:
        headings += [result["file"], "Change"]
    lines = []
    for label, rows in comparison(results).items():
        line = [label, next(row["unit"] for row in rows if row)]
        for place, row in enumerate(rows):
            line.append(row["score"] or "failed" if row else "")
            if place > 0:
                line.append(change_of(rows[0], row)[0])
        lines.append(line)
    return "<h2>Side by side</h2>" + table(headings, lines)


def score_table(rows: list[Json]) -> str:
    lines = []
    for row in rows:
        line = [row["workload"], row["study"], row["copies"], row["ranks"], row["verdict"]]
        if row["verdict"] == "passed":
            spread = f"{row['least']:.4g} to {row['most']:.4g}"
            lines.append(
                [*line, row["score"], row["unit"], spread, row["joules"] or "not available"]
            )
        else:
            lines.append([*line, "", "", row["failure"], ""])
    return table(
        [
            "Workload",
            "Study",
            "Copies",
            "Ranks",
            "Verdict",
            "Score",
            "Unit",
            "Spread",
            "Joules per run",
        ],
        lines,
    )


def kernel_table(row: Json, roof: Json | None, cache_megabytes: float) -> str:
    lines: list[list[object]] = []
    for name, kernel in sorted(row["kernels"].items(), key=lambda item: -item[1]["seconds"]):
        seconds = kernel["seconds"]
        bandwidth, rate = 1e-9 * kernel["bytes"] / seconds, 1e-9 * kernel["flops"] / seconds
        share: object = ""
        if roof and row["ranks"] == 1:
            share = round(
                100 * max(bandwidth / roof["gb_per_second"], rate / roof["peak_gflop_per_second"])
            )
            if kernel["bytes"] / kernel["calls"] < 2 * cache_megabytes * 2**20:
                share = f"{share} (may be in cache)"
        lines.append([name, kernel["calls"], seconds, bandwidth, rate or "", share])
    traffic = row["communication"]
    lines.append(
        [
            "waiting for halos",
            int(traffic["halo_messages"]),
            traffic["halo_wait_seconds"],
            "",
            "",
            "",
        ]
    )
    body = table(["Kernel", "Calls", "Seconds", "GB/s", "GFLOP/s", "% of roof"], lines)
    state = " open" if row["study"] == "single" else ""
    return f"<details{state}><summary>{escape(label_of(row))}</summary>{body}</details>"


def device_section(result: Json, device: Json) -> str:
    rows = [row for row in result["rows"] if row["device"] == device["label"]]
    passed = [row for row in rows if row["verdict"] == "passed"]
    roof = device.get("roof")
    html = f"<h3>{escape(device['label'])}: {escape(device['name'])}</h3>" + score_table(rows)
    if roof:
        html += (
            f"<p>The roof is {roof['gb_per_second']:.0f} GB/s"
            f" (triad: {roof['triad_gb_per_second']:.0f})"
            f" and {roof['peak_gflop_per_second']:.0f} GFLOP/s.</p>"
        ) + roofline(roof, [row for row in passed if row["study"] == "single"])
    else:
        html += f'<p class="failed">The roof was not measured: {escape(device["failure"])}</p>'
    cache = 50 if device["is_gpu"] else result["host"]["last_cache_megabytes"]
    return html + scaling(passed) + "".join(kernel_table(row, roof, cache) for row in passed)


def machine_section(result: Json) -> str:
    host, devices = result["host"], result["devices"]
    build: Json = next((device["build"] for device in devices if "build" in device), {})
    failures = sum(row["verdict"] != "passed" for row in result["rows"])
    facts = [
        ["Runs", f"{len(result['rows']) - failures} passed, {failures} failed"],
        [
            "Method",
            f"preset {result['preset']}; medians of {result['repeats']} runs after one to warm up",
        ],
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
        *([key.capitalize(), value or "unknown"] for key, value in build.items()),
    ]
    sections = "".join(device_section(result, device) for device in devices)
    return (
        f"<h2>{escape(host['name'])}, {escape(result['date'])}</h2>" + table([], facts) + sections
    )


def write_page(path: Path, results: list[Json]) -> None:
    body = comparison_section(results) if len(results) > 1 else ""
    for result in results:
        with blaming(Path(result["file"]), "this is not a results.json of the benchmark"):
            body += machine_section(result)
    write_text(
        path,
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width">'
        f"<title>Tercet benchmark</title><style>{STYLE}</style>"
        f"<h1>Tercet benchmark</h1>{body}</html>\n",
    )
