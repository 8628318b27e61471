"""Lines and operators, from the real CUPTI and real frameworks."""

import importlib.util
import sys
import unittest

from profiling import SOURCE, Profile, Trace, pattern
from test_frameworks import framework


def line_of(file: str, text: str) -> str:
    lines = (SOURCE / "tests" / "gpu" / file).read_text().splitlines()
    return f"{file}:{next(number for number, line in enumerate(lines, 1) if text in line)}"


def heaviest(run: Profile, by: str) -> str:
    return str(run.report("--by", by, "-k", "nvjet|gemm")["groups"][0]["name"])


class CallSites(unittest.TestCase):
    def require(self, module: str) -> None:
        if importlib.util.find_spec(module) is None:
            self.skipTest(f"{module} is not installed")

    def test_nvccs_stubs_are_passed_over_in_and_out_of_a_graph(self) -> None:
        for way in (Trace, Profile):
            run = way(f"sites-{way.verb}", pattern("graph"))
            lines = {kernel["short_name"]: kernel["source"]["line"]
                     for kernel in run.report()["kernels"]}
            self.assertEqual(lines, {
                "by_argument": line_of("patterns.cu", "by_argument<kVariant><<<"),
                "by_data": line_of("patterns.cu", "stream>>>(values.data, where, 1)")})

    def test_a_graphs_kernels_have_the_line_and_module_that_captured_them(self) -> None:
        self.require("torch")
        run = Trace("sites-graph", framework("graph"), limit_s=120)
        self.assertEqual(heaviest(run, "line"), line_of("frameworks.py", "state.copy_("))
        self.assertEqual(heaviest(run, "operator"), "aten::addmm")
        self.assertIn(heaviest(run, "module"), ("Sequential.0", "Sequential.2"))

    def test_a_triton_kernel_is_its_own_operator(self) -> None:
        self.require("triton")
        program = [sys.executable, str(SOURCE / "tests" / "gpu" / "triton_program.py")]
        kernel = Trace("sites-triton", program, limit_s=120).report("--operator", "scale_and_add")
        self.assertEqual(kernel["kernels"][0]["source"]["line"],
                         line_of("triton_program.py", "kernel[("))

    def test_jax_names_its_hlo_operations(self) -> None:
        self.require("jax")
        run = Trace("sites-jax", framework("jax"), limit_s=120)
        groups = run.report("--by", "operator", "--launches", "50-", "-k", "gemm|nvjet")["groups"]
        self.assertRegex(groups[0]["name"], "dot|gemm|custom-call")
