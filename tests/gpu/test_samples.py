"""The samples' known answers, each from one run with default settings."""

import unittest

from profiling import Profile, sample


class Samples(unittest.TestCase):
    def test_fma_operations_are_exact(self) -> None:
        run = Profile("fma", sample("fma"))
        self.assertEqual(run.metric("ops.vector.fp32"), 2**33)
        self.assertEqual(run.report()["dispatch_count"], 100)
        self.assertEqual(run.complete_percent(), 100)

    def test_triad_reads_its_two_arrays(self) -> None:
        run = Profile("triad", sample("triad"))
        self.assertAlmostEqual(run.metric("l2.fabric.read_bytes") / 2**28, 1, delta=0.03)
        self.assertRegex(run.out, r"triad .*DRAM")

    def test_only_the_unpadded_tile_has_bank_conflicts(self) -> None:
        run = Profile("transpose", sample("transpose"))
        conflicts = "lds.read_conflict_cycles"
        self.assertAlmostEqual(run.metric(conflicts, "-k", "tiled") / (31 * 2**19), 1, delta=0.02)
        self.assertLess(run.metric(conflicts, "-k", "padded"), 2**19 / 2)

    def test_each_gemm_size_has_its_own_operations(self) -> None:
        sizes = [(4096, 4096, 1024), (4096, 4096, 3072), (4096, 4096, 4096), (2048, 4096, 1024)]
        for replay in ("auto", "rotate"):
            run = Profile(f"gemm-{replay}", sample("gemm"), "--replay", replay)
            for dispatch in (*range(4), *range(236, 240)):
                m, n, k = sizes[dispatch % 4]
                self.assertEqual(run.metric("ops.matrix.fp16", "-d", str(dispatch)), 2 * m * n * k)

    def test_the_tour_is_complete(self) -> None:
        run = Profile("tour", sample("tour"))
        self.assertEqual(run.report()["dispatch_count"], 600)
        self.assertGreater(run.complete_percent(), 99)
