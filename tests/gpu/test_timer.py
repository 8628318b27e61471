"""What the timer alone says of kernels whose work is known."""

import subprocess
import unittest

from profiling import Profile, pattern, sample

READ = "l2.fabric.read_bytes"


class Timer(unittest.TestCase):
    def limits(self, run: Profile) -> dict[str, str]:
        return {kernel["short_name"]: kernel["bottleneck"]["limit"]
                for kernel in run.report()["kernels"]}

    def test_known_bytes_in_runs_of_any_length(self) -> None:
        for launches in ("1", "100", "10000"):
            with self.subTest(launches=launches):
                run = Profile(f"timer-triad-{launches}", sample("triad", launches), "--passive")
                self.assertAlmostEqual(run.metric(READ) / 2**28, 1, delta=0.03)

    def test_the_limits_of_the_tour(self) -> None:
        run = Profile("timer-tour", sample("tour"), "--passive")
        self.assertEqual(self.limits(run),
                         {"fma_loop": "compute", "triad": "memory", "transpose_tiled": "memory"})
        self.assertGreater(run.timeline("counters")["GPU 0 SM active"]["max"], 90)

    def test_kernels_in_a_graph(self) -> None:
        run = Profile("timer-graph", pattern("graph"), "--passive")
        self.assertGreater(run.metric("issue.utilization"), 30)

    def test_kernels_that_overlap_are_parted(self) -> None:
        run = Profile("timer-overlap", pattern("overlap"), "--passive")
        self.assertAlmostEqual(run.metric(READ, "-k", "streaming") / 2**28, 1, delta=0.1)
        self.assertLess(run.metric(READ, "-k", "by_argument") / 2**28, 0.1)

    def test_a_launch_that_waits_is_not_charged(self) -> None:
        run = Profile("timer-dependent", pattern("dependent"), "--passive")
        # L2 keeps a little from one launch to the next.
        self.assertAlmostEqual(run.metric(READ, "-k", "streaming") / 2**28, 1, delta=0.05)
        self.assertLess(run.metric(READ, "-k", "waiting") / 2**28, 0.03)

    def test_another_process_gives_a_note_and_none_of_its_bytes(self) -> None:
        with subprocess.Popen(sample("triad", "60000"), stdout=subprocess.DEVNULL) as other:
            run = Profile("timer-beside", sample("fma", "3000"), "--passive")
            other.kill()
        self.assertIn("shared_gpu", [note["code"] for note in run.report()["notes"]])
        self.assertLess(run.metric(READ) / 2**28, 0.03)
