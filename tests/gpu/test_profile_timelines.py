"""The timeline of `ridge profile`, against the program's known work and against a trace."""

import unittest

from profiling import Profile, Trace, pattern, sample
from test_traces import LAUNCHES, STEPS


class ProfileTimelines(unittest.TestCase):
    def check_pipeline(self, run: Profile) -> None:
        self.assertEqual(run.launches(), LAUNCHES)
        streams = run.query("SELECT count(*) AS n FROM dispatches GROUP BY stream ORDER BY n")
        self.assertEqual([row["n"] for row in streams], [STEPS, 4 * STEPS, 50 * STEPS])
        moved = run.query("SELECT name, count(*) AS n, sum(bytes) AS bytes FROM events "
                          "WHERE kind IN ('copy', 'fill') GROUP BY name")
        self.assertEqual({row["name"]: (row["n"], row["bytes"]) for row in moved},
                         {"Host to device": (STEPS, STEPS * 2**24), "Fill": (STEPS, STEPS * 2**24),
                          "Device to host": (STEPS, STEPS * 1024)})
        self.assertEqual(run.timeline("counters")["GPU 0 memory in use"]["max"], 2**24)
        self.assertEqual(run.report()["timeline"]["dropped_events"], 0)

    def test_the_pipeline_has_its_own_work_and_calls_only(self) -> None:
        names = "SELECT name, count(*) AS n FROM events WHERE kind IN ('call', 'wait') GROUP BY 1"
        traced = {row["name"].replace("cudaLaunchKernel", "cuLaunchKernel")
                  for row in Trace("timeline-traced", sample("pipeline")).query(names)}
        for option in ("--replay=auto", "--replay=rotate", "--split-graphs", "--pc-sampling"):
            with self.subTest(option=option):
                run = Profile(f"timeline{option}", sample("pipeline"), "--no-roof", option,
                              limit_s=40)
                self.check_pipeline(run)
                calls = {row["name"]: row["n"] for row in run.query(names)}
                self.assertEqual(calls["cudaGraphLaunch"], STEPS)
                # The runtime loads a kernel within its first launch.
                added = {name for name in set(calls) - traced
                         if not name.startswith(("cuLibrary", "cuModule", "cuKernel", "cuFunc"))}
                self.assertEqual(added, set())

    def test_the_idle_share_agrees_with_a_trace(self) -> None:
        for name, least, most in (("planning", 0.0, 0.1), ("ahead", 0.9, 1.0)):
            with self.subTest(name=name):
                traced = Trace(f"{name}-traced", pattern(name)).busy_share()
                run = Profile(name, pattern(name), "--no-roof", limit_s=60)
                self.assertTrue(least <= traced <= most, traced)
                self.assertAlmostEqual(run.busy_share(), traced, delta=0.05)
                self.assertGreater(run.report()["timeline"]["disturbed_ns"], 0)
