"""Runs Ridge on a real GPU, and reads its reports."""

import json
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

SOURCE = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("RIDGE_BUILD", SOURCE / "build")).resolve()
RIDGE = str(BUILD / "ridge")

_scratch = tempfile.TemporaryDirectory()
# Set RIDGE_KEEP to look at the workloads afterwards.
WORKLOADS = Path(os.environ.get("RIDGE_KEEP", _scratch.name)).resolve()

Json = dict[str, Any]


def sample(name: str, *arguments: str) -> list[str]:
    return [str(BUILD / "examples" / name), *arguments]


def pattern(name: str) -> list[str]:
    return [str(BUILD / "tests" / "patterns"), name]


def metric(subject: Json, name: str) -> float:
    entry = next(entry for entry in subject["metrics"] if entry["name"] == name)
    if "avg" not in entry["values"]:
        raise AssertionError(f"{name} is missing: {entry['missing']}")
    return float(entry["values"]["avg"])


class Profile:
    """One `ridge profile`. What it printed is also kept beside the workload."""

    verb = "profile"

    def __init__(self, name: str, program: list[str], *options: str, status: int = 0,
                 limit_s: int = 20) -> None:
        WORKLOADS.mkdir(parents=True, exist_ok=True)
        self.folder = WORKLOADS / name
        command = [RIDGE, self.verb, "-V", "--output-directory", str(self.folder), *options]
        start = time.perf_counter()
        done = subprocess.run(["timeout", "-k", "5", str(limit_s), *command, "--", *program],
                              stdin=subprocess.DEVNULL, capture_output=True, text=True)
        self.seconds = time.perf_counter() - start
        self.out, self.err = done.stdout, done.stderr
        with open(WORKLOADS / f"{name}.log", "a") as log:
            log.write(f"{self.out}{self.err}status {done.returncode}, {self.seconds:.2f} s\n")
        if done.returncode != status:
            raise AssertionError(f"status {done.returncode}:\n{self.out}{self.err}")

    def report(self, *selection: str) -> Json:
        command = [RIDGE, "analyze", "-p", str(self.folder), "--output-format", "json",
                   "--output-name", "-", "--max-stat-num", "100", *selection]
        report = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
        workload: Json = report["workloads"][0]
        return workload

    def metric(self, name: str, *selection: str) -> float:
        return metric(self.report("-b", name, *selection), name)

    def complete_percent(self) -> float:
        """The share of GPU time that has every pass."""
        return float(re.findall(r"([\d.]+)% of GPU time has every pass", self.err)[-1])

    def timeline(self, table: str) -> dict[str, Json]:
        """The rows of a table of its summary, by name."""
        return {row["name"]: row for row in self.report()["timeline"][table]}

    def launches(self) -> dict[str, int]:
        return {kernel["short_name"]: kernel["count"] for kernel in self.report()["kernels"]}

    def query(self, sql: str) -> list[Json]:
        command = [RIDGE, "query", "-p", str(self.folder), sql, "--output-format", "json"]
        rows: list[Json] = json.loads(subprocess.check_output(command))
        return rows

    def busy_share(self) -> float:
        """How much of the main phase's undisturbed time the GPU worked."""
        phase = self.report()["timeline"]["main_phase"]
        return float((phase["kernels_ns"] + phase["copies_ns"]) / phase["total_ns"])


class Trace(Profile):
    """One `ridge trace`."""

    verb = "trace"
