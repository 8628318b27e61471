"""The programs of hazards/, each of which checks its own result."""

import subprocess
import unittest

from profiling import BUILD, Profile

LACKS_FEATURE = 77


def hazard(program: str, *case: str) -> list[str]:
    return [str(BUILD / "tests" / f"hazards_{program}"), *case]


class Hazards(unittest.TestCase):
    def profile(self, program: str, case: str, *options: str) -> Profile:
        name = "-".join([program, case, *options])
        try:
            run = Profile(name, hazard(program, case), "--no-roof", *options)
        except AssertionError as failure:
            alone = subprocess.run(hazard(program, case), capture_output=True, text=True, timeout=9)
            if alone.returncode == LACKS_FEATURE:
                self.skipTest(alone.stdout.strip())
            self.assertEqual(alone.returncode, 0, "it also fails without Ridge")
            raise failure
        self.assertIn(": right", run.out)
        return run

    def check_all(self, program: str) -> None:
        for case in subprocess.check_output(hazard(program), text=True).split():
            for options in ((), ("--split-graphs",)):
                with self.subTest(case=case, options=options):
                    run = self.profile(program, case, *options)
                    said = " ".join(run.out.split() + run.err.split())
                    is_split = bool(options) and case == "cluster"
                    is_replayed = case.startswith("safe") or case == "copying-thread"
                    if (is_split or is_replayed) and "ordinary host memory" not in said:
                        self.assertEqual(run.complete_percent(), 100)
                    if options and case == "order":  # Its first launch is split.
                        self.assertGreater(run.complete_percent(), 0)
                    if case in ("rdma", "graphics"):
                        self.assertIn("which is not known to be safe", said)

    def test_graphs(self) -> None:
        self.check_all("graphs")

    def test_memory(self) -> None:
        self.check_all("memory")

    def test_managed_variable(self) -> None:
        self.check_all("managed_variable")

    def test_waits(self) -> None:
        self.check_all("waits")

    def test_waits_under_pc_sampling(self) -> None:
        for case in ("value", "meet-in-blocks"):
            self.profile("waits", case, "-b", "21")

    def test_a_kernel_that_ended_by_itself_is_finished_by_resume(self) -> None:
        first = Profile("tried", hazard("waits", "grid-sync"), "--counting-budget", "30")
        self.assertIn("--resume", first.err)
        run = Profile("tried", hazard("waits", "grid-sync"), "--resume")
        self.assertEqual(run.complete_percent(), 100)
