"""Running a command to its end, its time limit or a stop signal, and leaving no process behind."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT, signal.SIGUSR1, signal.SIGHUP)
PR_SET_PDEATHSIG = 1
SECONDS_TO_CONCLUDE = 20  # Slurm kills a job 30 s after its signal


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@dataclass
class Progress:
    """Of all the jobs, on standard error. It also notes a stop signal."""

    jobs: int = 0
    least_seconds: float = 0  # that each job is known to take
    started: int = 0
    share_done: float = 0  # of the job in hand
    label: str = ""
    stop_signal: str = ""
    start: float = field(default_factory=time.monotonic)
    last_shown: float = field(default_factory=time.monotonic)

    def watch_signals(self) -> None:
        """One that is ignored, as under nohup, stays so."""

        def note(number: int, _frame: object) -> None:
            self.stop_signal = signal.Signals(number).name

        for number in STOP_SIGNALS:
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, note)

    def begin(self, label: str) -> None:
        self.started, self.share_done, self.label = self.started + 1, 0, label
        self.show()

    def show(self, every: float = 0) -> None:
        now, done = time.monotonic(), self.started - 1 + self.share_done
        if not self.started or now < self.last_shown + every:
            return
        self.last_shown, elapsed = now, now - self.start
        if self.least_seconds:
            left = max(
                self.least_seconds * self.jobs - elapsed,
                self.least_seconds * (self.jobs - self.started),
            )
        else:
            left = elapsed * (self.jobs - done) / done if done else 0
        estimate = f"; about {duration(left)} left" if left >= 1 else ""
        print(f"[{self.started}/{self.jobs}] {self.label}{estimate}", file=sys.stderr)


def end(process: subprocess.Popen[bytes]) -> None:
    """A launcher that is killed outright leaves its ranks running, so it is asked first."""
    for number in (signal.SIGTERM, signal.SIGKILL):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, number)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(10)


def run_command(
    command: list[str], timeout: float, progress: Progress, ask_to_stop: Callable[[], bool]
) -> tuple[int | None, str]:
    """Returns the exit status, or None if it had to be ended, and standard error.

    After a stop signal it gets time to conclude, if it can be asked to.
    """
    libc = ctypes.CDLL(None)
    with tempfile.TemporaryFile("w+", errors="replace") as errors:
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            start_new_session=True,
            preexec_fn=lambda: libc.prctl(PR_SET_PDEATHSIG, signal.SIGTERM),
        )
        deadline, is_told = time.monotonic() + timeout, False
        try:
            while process.poll() is None and time.monotonic() < deadline:
                if progress.stop_signal and not is_told:
                    deadline, is_told = time.monotonic() + SECONDS_TO_CONCLUDE * ask_to_stop(), True
                progress.show(every=20)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    process.wait(0.1)
            status = process.poll()
        finally:
            end(process)
        errors.seek(0)
        return status, errors.read()
