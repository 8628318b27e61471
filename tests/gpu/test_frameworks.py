"""Unmodified Python programs. Those whose framework is not installed are skipped."""

import functools
import importlib.util
import re
import subprocess
import sys
import unittest

from profiling import SOURCE, WORKLOADS, Profile, metric

TRAINING = [sys.executable, str(SOURCE / "examples" / "train.py")]
PRODUCT = 2 * 2048**3


def framework(name: str) -> list[str]:
    return [sys.executable, str(SOURCE / "tests" / "gpu" / "frameworks.py"), name]


@functools.cache
def output_of(*program: str) -> str:
    return subprocess.run(program, check=True, capture_output=True, text=True).stdout


class Frameworks(unittest.TestCase):
    def profile_unchanged(self, name: str, module: str, program: list[str],
                          *options: str) -> Profile:
        if importlib.util.find_spec(module) is None:
            self.skipTest(f"{module} is not installed")
        native = output_of(*program)
        run = Profile(name, program, *options, limit_s=120)
        (WORKLOADS / f"{name}.native.log").write_text(native)
        result = re.compile(r"^(?:loss|result) .*$", re.MULTILINE)
        self.assertEqual(result.findall(run.out), result.findall(native))
        self.assertEqual(len(result.findall(native)), 1)
        return run

    def test_training_has_the_same_loss(self) -> None:
        run = self.profile_unchanged("training", "torch", TRAINING)
        self.assertNotIn("--resume", run.err)
        kernels = run.report("-b", "2", "ops.vector.fp32", "l2.hit_rate")["kernels"]
        limited = [one for one in kernels if one["bottleneck"]["limit"] != "unknown"]
        self.assertGreater(sum(kernel["percent"] for kernel in limited), 95)
        for kernel in kernels[:5]:
            self.assertGreaterEqual(metric(kernel, "ops.vector.fp32"), 0)
            self.assertGreater(metric(kernel, "l2.hit_rate"), 0)

    def test_a_budget_buys_every_pass_of_the_training(self) -> None:
        run = self.profile_unchanged("counted", "torch", TRAINING, "--counting-budget", "30")
        self.assertGreater(run.complete_percent(), 99)
        # Forward, and twice backward, through the linear layers of four blocks and the output.
        weights = 4 * 12 * 1024**2 + 1024 * 8192
        products = run.report("-b", "ops.matrix.bf16", "-k", "nvjet|gemm", "--range", "step")
        total = metric(products, "ops.matrix.bf16") * products["dispatch_count"]
        self.assertAlmostEqual(total / (100 * 3 * 2 * 16 * 512 * weights), 1, delta=0.02)

    def test_products_launched_once_are_complete(self) -> None:
        run = self.profile_unchanged("products", "torch", framework("products"), "-k", "nvjet|gemm")
        self.assertEqual(run.complete_percent(), 100)
        self.assertEqual(run.report()["dispatch_count"], 2)
        self.assertEqual(run.metric("ops.matrix.bf16", "-k", "nvjet"), PRODUCT)

    def test_a_captured_model(self) -> None:
        run = self.profile_unchanged("torch-graph", "torch", framework("graph"), "--split-graphs")
        self.assertGreater(run.complete_percent(), 98)
        self.assertEqual(run.metric("ops.matrix.fp16", "-k", "nvjet|gemm"), PRODUCT)

    def test_a_triton_kernel(self) -> None:
        program = [sys.executable, str(SOURCE / "tests" / "gpu" / "triton_program.py")]
        run = self.profile_unchanged("triton", "triton", program)
        self.assertEqual(run.metric("ops.vector.fp32", "-k", "scale_and_add"), 2 * 2**24)

    def test_jax(self) -> None:
        run = self.profile_unchanged("jax", "jax", framework("jax"))
        self.assertNotIn("Delay kernel timed out", run.err)
        last = run.report()["dispatch_count"] - 1
        operations = [run.metric("ops.matrix.fp16", "-d", str(last - i)) for i in range(2)]
        self.assertIn(PRODUCT, operations)

    def test_torch_profiler_is_not_harmed(self) -> None:
        run = self.profile_unchanged("own-profiler", "torch", framework("profiler"))
        self.assertIn("result 10 ", run.out)
        self.assertIn("other_profiler", [note["code"] for note in run.report()["notes"]])
