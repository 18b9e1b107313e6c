"""The devices that the benchmark's options ask for."""

from __future__ import annotations

import argparse
import shlex
import shutil

from ..machine import find_devices, is_named, stated_device
from ..tool import InputError, Json, warn
from .programs import launch_words


def check_launcher(options: argparse.Namespace) -> None:
    program = shlex.split(options.launcher)[0]
    if not options.ranks or shutil.which(program):
        return
    if not options.dry_run:
        raise InputError(f"the launcher {program} was not found: give another --launcher")
    warn(f"the launcher {program} was not found on this host")


def devices_on_offer(options: argparse.Namespace) -> list[Json]:
    """A login node may lack the backends asked for. Then the launcher's first node is asked."""
    wanted = options.backend or []
    if options.device_memory:
        return [stated_device(backend, options.device_memory) for backend in wanted or ["cuda"]]
    devices = find_devices(wanted)
    absent = [backend for backend in wanted if backend not in {d["backend"] for d in devices}]
    if absent and options.ranks and not options.dry_run:
        devices += find_devices(absent, launch_words(options, 1))
    return devices


def choose_devices(options: argparse.Namespace) -> list[Json]:
    check_launcher(options)
    devices = [device for device in devices_on_offer(options) if is_named(device, options.device)]
    absent = [b for b in options.backend or [] if b not in {d["backend"] for d in devices}]
    if absent or not devices:
        named = " ".join(filter(None, [", ".join(absent), options.device]))
        advice = ", and --device-memory stands in for it" if options.dry_run else ""
        raise InputError(
            f"there is no such device as {named}: tercet-roof --list-devices says why{advice}"
        )
    if options.problem:  # which is of one device: a GPU if there is one
        devices = [max(devices, key=lambda device: bool(device["is_gpu"]))]
    for device in devices:
        peers = [d for d in devices if d["backend"] == device["backend"]]
        device["label"] = f"{device['backend']} {device['index']}"
        device["leads_backend"] = device is max(peers, key=lambda peer: bool(peer["is_gpu"]))
        if options.node_memory and not device["is_gpu"]:
            device["megabytes"] = 1024 * options.node_memory
    return devices
