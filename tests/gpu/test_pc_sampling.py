"""PC samples of the kernels in stalls.cu and slow_line.cu, and of Triton's."""

import importlib.util
import re
import shutil
import sys
import unittest

from profiling import BUILD, SOURCE, Json, Profile, pattern

PROGRAM = str(BUILD / "tests" / "stalls")


def planted() -> dict[str, tuple[int, str]]:
    """For each kernel, its slow line and the stall there."""
    lines = (SOURCE / "tests" / "gpu" / "stalls.cu").read_text().splitlines()
    return {mark[1]: (number, mark[2]) for number, line in enumerate(lines, 1)
            if (mark := re.search(r"// (\w+): (\w+)$", line))}


def hottest_line(kernel: Json, count: str = "samples") -> Json:
    lines: list[Json] = kernel["lines"]
    return max(lines, key=lambda line: line.get(count, 0))


class PcSampling(unittest.TestCase):
    def check_hottest_lines(self, run: Profile, *selection: str) -> None:
        found = {}
        for kernel in run.report(*selection)["pc_sampling"]:
            hottest = hottest_line(kernel)
            self.assertGreater(hottest["samples"], kernel["samples"] / 2)
            file, line = hottest["source"].rsplit(":", 1)
            self.assertTrue(file.endswith("stalls.cu"), file)
            stall = max(hottest["stalls"], key=hottest["stalls"].get)
            found[kernel["kernel"].split("(")[0]] = (int(line), stall)
        self.assertEqual(found, planted())

    def test_the_hottest_line_is_the_planted_one_in_and_out_of_a_graph(self) -> None:
        run = Profile("stalls", [PROGRAM], "-b", "21", "--split-graphs")
        self.check_hottest_lines(run, "--launches", "1")
        self.check_hottest_lines(run, "--launches", "2")
        self.assertEqual(run.report()["notes"], [])

    def test_samples_join_the_counters_of_another_run(self) -> None:
        run = Profile("stalls-counted", [PROGRAM], "--pc-sampling", "--no-roof")
        self.check_hottest_lines(run)
        self.assertGreater(run.metric("lds.read_conflict_cycles", "-k", "bank_conflicts"), 0)

    @unittest.skipUnless(shutil.which("nvdisasm"), "nvdisasm is not installed")
    def test_a_stall_is_blamed_on_its_load(self) -> None:
        run = Profile("slow-line", [str(BUILD / "tests" / "slow_line")], "-b", "21")
        source = (SOURCE / "tests" / "gpu" / "slow_line.cu").read_text()
        load = 1 + source[:source.index("// planted")].count("\n")
        kernel = run.report()["pc_sampling"][0]
        self.assertTrue(hottest_line(kernel)["source"].endswith(f":{load + 1}"))
        blamed = hottest_line(kernel, "blamed")
        self.assertTrue(blamed["source"].endswith(f":{load}"))

    def test_long_kernels_lose_no_samples(self) -> None:
        run = Profile("stalls-long", [PROGRAM, "150000"], "-b", "21", "--launches", "1")
        self.check_hottest_lines(run)
        self.assertEqual(run.report()["notes"], [])

    def test_sampling_recovers_from_an_overflow(self) -> None:
        run = Profile("stalls-overflow", [PROGRAM, "20000"], "-b", "21", "--split-graphs",
                      "-k", "gather", "--pc-sampling-interval", "512")
        report = run.report()
        self.assertEqual([note["code"] for note in report["notes"]], ["pc_samples_lost"])
        self.assertGreater(report["pc_sampling"][0]["samples"], 100_000)

    def test_only_launches_between_the_start_and_stop_calls(self) -> None:
        run = Profile("regions-sampled", pattern("regions"), "-b", "21", "--paused")
        self.assertEqual(run.report()["dispatch_count"], 2)
        self.assertGreater(run.report("-d", "1")["pc_sampling"][0]["samples"], 0)

    @unittest.skipUnless(importlib.util.find_spec("triton"), "triton is not installed")
    def test_a_triton_kernel_has_python_lines(self) -> None:
        program = [sys.executable, str(SOURCE / "tests" / "gpu" / "triton_program.py")]
        run = Profile("triton-sampled", program, "-b", "21", "-k", "scale_and_add", limit_s=120)
        self.assertIn("triton_program.py:", run.report()["pc_sampling"][0]["lines"][0]["source"])
