"""`ridge trace` on programs with known answers. Each also checks its own result."""

import importlib.util
import sys
import unittest

from profiling import SOURCE, Trace, pattern, sample

STEPS = 60
LAUNCHES = {"nudge": 50 * STEPS, "smooth": 2 * STEPS, "finish": 3 * STEPS}


class Traces(unittest.TestCase):
    def check_gpu_work(self, run: Trace) -> None:
        self.assertEqual(run.launches(), LAUNCHES)
        copies = run.timeline("copies")
        up, down = copies["Host to device"], copies["Device to host"]
        self.assertEqual((up["bytes"], up["pageable_ns"]), (STEPS * 2**24, up["total_ns"]))
        self.assertEqual((down["bytes"], down["pageable_ns"]), (STEPS * 1024, 0))
        self.assertEqual(run.timeline("counters")["GPU 0 memory in use"]["max"], 2**24)
        self.assertEqual(run.report()["timeline"]["dropped_events"], 0)

    def test_the_pipeline(self) -> None:
        run = Trace("pipeline", sample("pipeline"))
        self.check_gpu_work(run)
        calls = run.timeline("calls")
        self.assertEqual(calls["cudaGraphLaunch"]["count"], STEPS)
        self.assertEqual(calls["cudaStreamSynchronize"]["count"], STEPS)
        nudges = next(k for k in run.report()["kernels"] if k["short_name"] == "nudge")
        self.assertEqual(run.timeline("ranges")["prepare"]["gpu_ns"], nudges["total_ns"])

    def test_the_pipeline_without_calls(self) -> None:
        run = Trace("pipeline-no-calls", sample("pipeline"), "--no-api-calls")
        self.check_gpu_work(run)
        self.assertEqual(run.timeline("calls"), {})

    def test_a_range_selects_the_work_launched_in_it(self) -> None:
        run = Trace("pipeline-range", sample("pipeline"), "--range", "solve", "--no-api-calls")
        self.assertEqual(run.launches(), {"smooth": 2 * STEPS, "finish": 3 * STEPS})

    def test_periodic_windows_and_sensors(self) -> None:
        run = Trace("pipeline-windows", sample("pipeline", "1500"), "--trace-period", "1",
                    "--duration", "0.3")
        summary, launches = run.report()["timeline"], run.launches()
        self.assertEqual(summary["dropped_events"], 0)
        self.assertTrue(100 < launches["smooth"] < 1500, launches)
        self.assertAlmostEqual(launches["finish"] / launches["smooth"], 1.5, delta=0.05)
        counters = run.timeline("counters")
        for name, least, most in (("clock", 300, 4000), ("power", 20, 1500),
                                  ("temperature", 10, 110)):
            self.assertTrue(least < counters[f"GPU 0 {name}"]["max"] < most, name)

    def test_awkward_programs_lose_no_launch(self) -> None:
        for name, launches in (("one", 1), ("workers", 2000), ("reset", 20), ("handshake", 3)):
            with self.subTest(name=name):
                report = Trace(f"traced-{name}", pattern(name)).report()
                self.assertEqual(report["dispatch_count"], launches)
                self.assertEqual(report["timeline"]["dropped_events"], 0)

    def test_start_and_stop_calls(self) -> None:
        run = Trace("traced-regions", pattern("regions"), "--paused")
        self.assertEqual(run.report()["dispatch_count"], 2)

    @unittest.skipUnless(importlib.util.find_spec("torch"), "torch is not installed")
    def test_torch_profiler_is_not_harmed(self) -> None:
        program = [sys.executable, str(SOURCE / "tests" / "gpu" / "frameworks.py"), "profiler"]
        run = Trace("traced-own-profiler", program, limit_s=120)
        self.assertIn("result 10 ", run.out)
        self.assertIn("other_profiler", [note["code"] for note in run.report()["notes"]])
