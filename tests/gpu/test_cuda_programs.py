"""The launch patterns of patterns.cu. Each program also checks its own result."""

import subprocess
import unittest
from collections.abc import Callable

from profiling import RIDGE, Profile, metric, pattern

FP32 = "ops.vector.fp32"
PER_ROUND = 2**19


class CudaPrograms(unittest.TestCase):
    def check_rounds(self, run: Profile, dispatches: range, rounds: Callable[[int], int]) -> None:
        for dispatch in dispatches:
            self.assertEqual(run.metric(FP32, "-d", str(dispatch)) / PER_ROUND, rounds(dispatch),
                             f"dispatch {dispatch}")

    def check_summary_of_every_kernel(self, run: Profile, kernels: int) -> None:
        report = run.report("-b", "2")
        self.assertEqual(len(report["kernels"]), kernels)
        for kernel in report["kernels"]:
            self.assertGreater(metric(kernel, "compute.throughput"), 0)
            self.assertGreater(metric(kernel, "memory.throughput"), 0)

    def test_sizes_one_percent_apart(self) -> None:
        run = Profile("arguments", pattern("arguments"))
        self.check_rounds(run, range(0, 240, 23), lambda i: 1000 + 10 * (i % 3))

    def test_work_that_arguments_do_not_show(self) -> None:
        for name in ("seeds", "data"):
            for replay in ("auto", "rotate"):
                with self.subTest(name=name, replay=replay):
                    run = Profile(f"{name}-{replay}", pattern(name), "--replay", replay)
                    self.check_rounds(run, range(5, 600, 53), lambda i: 3000 if i % 2 else 1000)
                    self.assertGreater(run.complete_percent(), 98)

    def test_work_that_depends_on_the_buffer(self) -> None:
        run = Profile("buffers", pattern("buffers"))
        self.check_rounds(run, range(5, 600, 53), lambda i: 1000 + 50 * (i * i % 7 % 2))

    def test_work_that_changes_after_counting_has_stopped(self) -> None:
        run = Profile("phases", pattern("phases"))
        self.check_rounds(run, range(5, 800, 99), lambda i: 1000 if i < 400 else 3000)

    def test_one_launch_is_complete(self) -> None:
        self.assertEqual(Profile("one", pattern("one")).complete_percent(), 100)
        self.assertEqual(Profile("pinned", pattern("pinned")).complete_percent(), 100)

    def test_a_short_program_has_a_summary(self) -> None:
        self.check_summary_of_every_kernel(Profile("short", pattern("short")), 12)

    def test_kernels_launched_once_are_finished_by_resume(self) -> None:
        run = Profile("once", pattern("once"))
        self.check_summary_of_every_kernel(run, 10)
        self.assertNotIn("--resume", run.err)
        run = Profile("once", pattern("once"), "--resume")
        self.assertEqual(run.complete_percent(), 100)
        self.check_rounds(run, range(10), lambda i: 1000 * (i + 1))

    def test_append_adds_a_block(self) -> None:
        Profile("appended", pattern("arguments"), "-b", "lds")
        run = Profile("appended", pattern("arguments"), "--append", "-b", "11.4")
        self.check_rounds(run, range(237, 240), lambda i: 1000 + 10 * (i % 3))

    def test_picked_launches_are_replayed(self) -> None:
        run = Profile("picked", pattern("data"), "--launches", "5,10")
        self.assertEqual(run.complete_percent(), 100)
        self.check_rounds(run, range(2), lambda i: (1000, 3000)[i])

    def test_threads_with_streams(self) -> None:
        run = Profile("threads", pattern("threads"), "--counting-budget", "30")
        self.assertEqual(run.report()["dispatch_count"], 800)
        self.assertEqual(run.metric(FP32) / PER_ROUND, 2500)

    def test_cooperative_cluster_tensor_and_failed_launches(self) -> None:
        run = Profile("special", pattern("special"))
        self.assertEqual(run.report()["dispatch_count"], 180)
        self.assertEqual(run.metric(FP32, "-k", "cooperating"), 2 * 32 * 256 * 1000)
        self.assertEqual(run.metric(FP32, "-k", "by_argument"), 1000 * PER_ROUND)
        self.assertEqual(run.metric("ops.matrix.fp16", "-k", "small_product"), 2 * 16**3 * 1024)

    def test_a_graph_is_only_timed(self) -> None:
        report = Profile("graph-whole", pattern("graph")).report()
        self.assertEqual(report["dispatch_count"], 300)
        notes = {note["code"] for note in report["notes"]}
        self.assertEqual(notes - {"rough_samples"}, {"graph_not_counted"})

    def test_kernels_in_a_split_graph(self) -> None:
        for replay in ("auto", "rotate"):
            run = Profile(f"graph-{replay}", pattern("graph"), "--split-graphs", "--replay", replay)
            self.assertEqual(run.report()["dispatch_count"], 300)
            self.check_rounds(run, range(297, 300), lambda i: 1000 * (i % 3 + 1))
            self.assertGreater(run.complete_percent(), 98)

    def test_graph_with_host_and_event_nodes(self) -> None:
        run = Profile("graph-nodes", pattern("graph-nodes"), "--split-graphs")
        self.assertEqual(run.report()["dispatch_count"], 60)
        self.check_rounds(run, range(59, 60), lambda i: 1000)

    def test_device_output_is_not_repeated(self) -> None:
        self.assertEqual(Profile("printing", pattern("printing")).out.count("hello from"), 1)

    def test_what_other_threads_write_is_not_undone(self) -> None:
        self.assertIn("pinned memory: right", Profile("loader", pattern("loader")).out)
        self.assertIn("copies: right", Profile("copier", pattern("copier")).out)

    def test_streams_that_wait_for_each_other(self) -> None:
        self.assertEqual(Profile("handshake", pattern("handshake")).report()["dispatch_count"], 3)
        stuck = Profile("stuck", pattern("handshake"), "--replay", "kernel", "--watchdog", "1",
                        status=124, limit_s=4)
        self.assertIn("--exclude-kernel 'handshake'", stuck.err)
        Profile("excluded", pattern("handshake"), "--replay", "kernel", "--exclude-kernel", "hand")
        Profile("collective", pattern("handshake"), "--replay", "kernel", "--collective", "hand")

    def test_profiler_calls_and_ranges(self) -> None:
        run = Profile("paused", pattern("regions"), "--paused")
        self.assertEqual(run.report()["dispatch_count"], 2)
        self.assertEqual(run.metric(FP32, "--range", "inner") / PER_ROUND, 3000)
        run = Profile("range", pattern("regions"), "--range", "inner")
        self.assertEqual(run.metric(FP32) / PER_ROUND, 3000)

    def test_a_second_context(self) -> None:
        run = Profile("reset", pattern("reset"))
        self.check_rounds(run, range(9, 20, 10), lambda i: 1000 * (1 + i // 10))

    def test_a_killed_run_keeps_its_launches(self) -> None:
        run = Profile("killed", pattern("killed"), status=137)
        self.assertEqual(run.report()["dispatch_count"], 200)
        self.assertEqual(run.metric(FP32) / PER_ROUND, 1000)

    def test_two_workers_take_turns_at_the_counters(self) -> None:
        run = Profile("workers", pattern("workers"))
        self.assertEqual(run.report()["dispatch_count"], 2000)
        self.assertEqual(run.metric(FP32) / PER_ROUND, 1500)

    def test_doctor_finds_the_counters(self) -> None:
        said = subprocess.run([RIDGE, "doctor"], check=True, capture_output=True, text=True).stdout
        self.assertRegex(said, r"Counters +yes")
