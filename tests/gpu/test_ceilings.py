"""When `ridge profile` measures ceilings, and that they reach the workload."""

import os
import subprocess
import tempfile
import time
import unittest
from unittest import mock

from profiling import RIDGE, Profile, sample

MEASURING = "measuring this GPU's ceilings"
ONE_RANK = {"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}


def has_ceilings(run: Profile) -> bool:
    return "roof_hbm" in run.report("-b", "1")["system_info"]


class Ceilings(unittest.TestCase):
    def setUp(self) -> None:
        cache = tempfile.TemporaryDirectory()
        self.addCleanup(cache.cleanup)
        environment = mock.patch.dict(os.environ, XDG_CACHE_HOME=cache.name)
        environment.start()
        self.addCleanup(environment.stop)

    def test_they_are_measured_once_and_never_by_a_rank(self) -> None:
        self.assertFalse(has_ceilings(Profile("roof-off", sample("triad"), "--no-roof")))
        with mock.patch.dict(os.environ, ONE_RANK):
            self.assertFalse(has_ceilings(Profile("roof-rank", sample("triad"))))

        first = Profile("roof", sample("triad"))
        self.assertIn(MEASURING, first.err)
        self.assertTrue((first.folder / "roofline.svg").exists())
        self.assertLess(first.metric("roofline.dram"), first.report()["system_info"]["roof_hbm"])

        second = Profile("roof", sample("triad"), "--overwrite")
        self.assertNotIn(MEASURING, second.err)
        self.assertTrue(has_ceilings(second))
        with mock.patch.dict(os.environ, ONE_RANK):
            self.assertTrue(has_ceilings(Profile("roof-rank", sample("triad"), "--overwrite")))

    def test_a_failing_benchmark_does_not_fail_the_profile(self) -> None:
        run = Profile("roof-failed", sample("triad"), "--device", "999")
        self.assertIn("there is no GPU 999", run.err)
        self.assertFalse(has_ceilings(run))

    def test_a_busy_gpu_is_not_measured(self) -> None:
        with subprocess.Popen(sample("fma", "100000000")) as neighbour:
            time.sleep(1.5)
            bench = subprocess.run([RIDGE, "bench"], capture_output=True, text=True)
            neighbour.kill()
        self.assertIn("is busy", bench.stderr)
        self.assertEqual(bench.returncode, 1)
