"""Timing side by side, checking that the answers agree, and the line that reports it."""

import gc
import itertools
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

SEEDS = itertools.count(1)  # no data set is made twice, so no cache is ever hit


class DisagreementError(Exception):
    """Two programs gave different answers, so their times say nothing."""


@dataclass(frozen=True)
class Comparison:
    """Less is better, so `theirs / ours` is how many times better we are."""

    work: str
    ours: float
    against: str
    theirs: float
    target: float | None
    unit: str = "ms"

    @property
    def missed(self) -> bool:
        return self.target is not None and self.theirs < self.target * self.ours

    def __str__(self) -> str:
        verdict = "" if self.target is None else f"{self.target:.2g}× {'MISSED' if self.missed else 'met'}"
        return table_row(
            self.work,
            f"{self.ours:,.1f} {self.unit}",
            self.against,
            f"{self.theirs:,.1f} {self.unit}",
            f"{self.theirs / self.ours:,.2f}×",
            verdict,
        )


@dataclass(frozen=True)
class Entrant:
    name: str
    run: Callable[[Any], Any]  # gives estimates, then standard errors if it has them
    tolerance: float = 1e-6
    times_itself: bool = False  # then `run` gives its milliseconds, and then that


def table_row(*cells: object) -> str:
    return f"| {' | '.join(map(str, cells))} |"


def table_header(*names: str) -> str:
    return f"{table_row(*names)}\n{'|---' * len(names)}|"


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Milliseconds, and the result."""
    gc.collect()
    start = time.perf_counter()
    result = work(*arguments)
    return 1000 * (time.perf_counter() - start), result


def output_of(*command: object) -> str:
    run = subprocess.run(list(map(str, command)), capture_output=True, encoding="utf-8")
    if run.returncode != 0:
        raise RuntimeError(f"{command[:4]} failed: {run.stderr}")
    return run.stdout


def in_r(work: str, frame: pd.DataFrame) -> tuple[float, Any]:
    """The milliseconds and answers that one of the functions in peers.R gives for these rows."""
    with tempfile.TemporaryDirectory() as folder:
        frame.to_csv(path := Path(folder, "rows.csv"), index=False)
        return json.loads(output_of("Rscript", Path(__file__).with_name("peers.R"), work, path))


def require_agreement(what: str, ours: Any, theirs: Any, tolerance: float = 1e-6) -> None:
    """Differences are measured against the largest value, since an estimate may lie near zero."""
    ours, theirs = np.ravel(ours).astype(float), np.ravel(theirs).astype(float)
    if ours.shape != theirs.shape or not np.abs(ours - theirs).max() <= tolerance * np.abs(ours).max():
        raise DisagreementError(f"{what}: ours {ours}, theirs {theirs}")


def race(make: Callable[[], Any], entrants: Sequence[Entrant], repeats: int) -> list[float]:
    """Each entrant's median time, ours first. Every round has new data, and the first is a warm-up."""
    rounds = []
    for _ in range(repeats + 1):
        data = make()
        times, answers = zip(
            *(one.run(data) if one.times_itself else timed(one.run, data) for one in entrants), strict=True
        )
        for entrant, answer in zip(entrants[1:], answers[1:], strict=True):
            for ours, theirs in zip(answers[0], answer, strict=False):
                require_agreement(entrant.name, ours, theirs, entrant.tolerance)
        rounds.append(times)
    return [statistics.median(times) for times in zip(*rounds[1:], strict=True)]
