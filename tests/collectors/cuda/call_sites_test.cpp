// Call sites, from real interpreters and a real C++ program on the scripted GPU.

#include "support/call_sites.hpp"

#include "collectors/cuda/scripted_machine.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

class CallSites : public ScriptedMachine {
 protected:
  void Record(const std::string& command, const std::string& program) {
    last_ = Shell(Format("ridge {} -p w --overwrite -- {}", command, program));
    ASSERT_EQ(last_.status, 0) << last_.err;
  }
  static std::string Script(const std::string& python, const std::string& name) {
    return Format("{} -B {} $GPU/libscripted_main.so", python,
                  SourcePath("tests/call_sites/" + name).string());
  }
  [[nodiscard]] std::vector<std::string> OfKernel(const std::string& name) const {
    return ContextsOf(Path("w"), Format("kind = 'kernel' AND name = '{}'", name));
  }
  [[nodiscard]] Json Report(std::vector<std::string> options = {}) const {
    options.insert(options.end(), {"-p", Path("w")});
    return AnalyzeAsJson(options)["workloads"][0];
  }
};

std::string Native(const std::string& mark) {
  return LineWith("tests/call_sites/native.cpp", "// " + mark);
}

TEST_F(CallSites, OfOptimisedCodeHaveTheirLinesAndInlinedFunctions) {
  for (const char* command : {"trace", "profile --no-roof"}) {
    Record(command, "native_sites");
    for (const char* side : {"left", "right"}) {
      EXPECT_THAT(OfKernel(side),
                  ElementsAre(EndsWith(
                      Format("main {} > physics::Solve {} > physics::Relax {} > Launch {}",
                             Native(side), Native("solve"), Native("inlined"), Native("launch")))));
    }
    EXPECT_THAT(OfKernel("beside"), ElementsAre(HasSubstr(Native("lambda") + " > Launch")));
    EXPECT_THAT(last_.out, ContainsRegex("Launched at(.|\n)*" + Native("launch")));
  }
}

TEST_F(CallSites, HaveTheirLinesWithoutLibdw) {
  ASSERT_EQ(Shell("touch libdw.so.1 && LD_LIBRARY_PATH=$PWD:$GPU ridge trace -p w -- native_sites")
                .status,
            0);
  EXPECT_THAT(OfKernel("left"),
              ElementsAre(ContainsRegex(
                  Format("main {} > physics::Solve {} > .*Relax {} > Launch {}$", Native("left"),
                         Native("solve"), Native("inlined"), Native("launch")))));
}

TEST_F(CallSites, AreLeftOutOnRequest) {
  Record("trace --no-contexts", "native_sites");
  EXPECT_THAT(ContextsOf(Path("w"), "1"), IsEmpty());
  const Json report = Report({"--by", "line"});
  EXPECT_EQ(report["groups"][0]["name"], "(no line)");
  EXPECT_EQ(report["notes"][0]["code"], "no_contexts");
}

TEST_F(CallSites, HaveTheirFoldersOnlyWhereEachStepAsksForThem) {
  const auto line = [&](std::vector<std::string> options) {
    return Report(std::move(options))["kernels"][0]["source"]["line"].get<std::string>();
  };
  Record("trace", "native_sites");
  EXPECT_EQ(line({"--with-private"}), Native("launch"));
  Record("trace --with-private", "native_sites");
  EXPECT_THAT(line({"--with-private"}), EndsWith("/tests/call_sites/" + Native("launch")));
  EXPECT_EQ(line({}), Native("launch"));
}

TEST_F(CallSites, FoldIntoStacksWithTheirGpuTime) {
  Record("trace", "native_sites");
  EXPECT_THAT(Shell("ridge export -p w --format folded -o f -q && cat f").out,
              HasSubstr(Format(";physics::Relax ({});Launch ({});left 300000\n", Native("inlined"),
                               Native("launch"))));
}

TEST_F(CallSites, OfAnUnknownPythonAreNativeAndGetANote) {
  Record("trace", "env LD_PRELOAD=$GPU/libfuture_python.so native_sites");
  EXPECT_THAT(last_.err, HasSubstr("Python 3.99.0"));
  EXPECT_THAT(OfKernel("left"), ElementsAre(EndsWith(Native("launch"))));
}

std::string Python(const std::string& mark) {
  return LineWith("tests/call_sites/frames.py", "# " + mark);
}

class PythonSites : public CallSites, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (python_.empty()) GTEST_SKIP() << "scripts/setup could not install this Python";
  }
  const std::string python_ = GetParam() == "system" ? "python3" : PythonOf(GetParam());
};

TEST_P(PythonSites, HaveEachKindOfFrame) {
  for (const char* command : {"trace", "profile --passive"}) {
    Record(command, Script(python_, "frames.py"));
    EXPECT_THAT(OfKernel("in_method"),
                ElementsAre(ContainsRegex(
                    Format("^<module> frames.py:[0-9]+ > main {} > (Solver.)?step {}$",
                           Python("caller"), Python("method")))));
    EXPECT_THAT(OfKernel("in_unicode"), ElementsAre(EndsWith("größe_σ " + Python("unicode"))));
    for (const std::string mark : {"generator", "argument", "thread", "child"})
      EXPECT_THAT(OfKernel("in_" + mark), ElementsAre(EndsWith(Python(mark))));
    EXPECT_THAT(OfKernel("in_init"), ElementsAre(ContainsRegex(Python("made") + " > [^>]*$")));
    EXPECT_THAT(OfKernel("far_down"), ElementsAre(EndsWith("<module> away.py:1001")));
    EXPECT_THAT(OfKernel("in_b"), ElementsAre(EndsWith("Net.layers.b Module")));
    EXPECT_THAT(OfKernel("in_graph"), ElementsAre(EndsWith(Python("captured"))));
    for (const std::string kind : {"copy", "allocate", "wait"})
      EXPECT_THAT(ContextsOf(Path("w"), "kind = '" + kind + "'"),
                  ElementsAre(EndsWith(Python("others"))));
    EXPECT_THAT(Report()["timeline"]["gaps"].dump(),
                HasSubstr(Format(R"("line":"{}")", Python("replayed"))));
  }
}

TEST_P(PythonSites, NameTheFunctionsOfCpuSamples) {
  Record("trace --cpu-samples", Script(python_, "busy.py"));
  if (last_.err.find("no CPU samples") != std::string::npos) GTEST_SKIP() << last_.err;
  const Json functions = Report()["timeline"]["functions"];
  std::map<std::string, double> total_ms;
  for (const Json& function : functions)
    total_ms[function["name"]] = function["total_ns"].get<double>() / 1e6;
  EXPECT_NEAR(total_ms["hot (busy.py)"], 450, 150) << functions;
  EXPECT_NEAR(total_ms["warm (busy.py)"], 220, 80);
}

INSTANTIATE_TEST_SUITE_P(Versions, PythonSites,
                         testing::Values("3.9", "3.10", "system", "3.12", "torch", "3.14"));

TEST_F(CallSites, OfPyTorchHaveOperatorsModulesAndTheCauseOfBackwardWork) {
  if (PythonOf("torch").empty()) GTEST_SKIP() << "scripts/setup could not install PyTorch";
  Record("trace", Script(PythonOf("torch"), "operators.py"));
  const std::string line = LineWith("tests/call_sites/operators.py", "# forward");
  EXPECT_THAT(
      OfKernel("size_8"),
      ElementsAre(ContainsRegex(Format(
          R"(> Net > .* > Net.blocks.0 Block > Block.forward {} > .*test::work > .* \[3, 8\] > )",
          line))));
  EXPECT_THAT(
      OfKernel("back_16"),
      ElementsAre(ContainsRegex(Format(
          R"(Net.blocks.1 Block > Block.forward {} > .*test::work.*Backward.*test::back \[3, 16\])",
          line))));
  EXPECT_THAT(OfKernel("back_8"),
              ElementsAre(AllOf(HasSubstr("Net.blocks.0"), Not(HasSubstr("Tensor.backward")))));
  EXPECT_EQ(Report({"--by", "module", "--operator", "Net"})["groups"][0]["count"],
            3);  // One is worked out again.
  EXPECT_THAT(OfKernel("between"),
              ElementsAre(EndsWith(LineWith("tests/call_sites/operators.py", "# between"))));
  EXPECT_THAT(
      Shell("ridge query -p w \"SELECT count(*) FROM contexts WHERE name = 'test::sized'\"").out,
      EndsWith(" 33\n"));
  EXPECT_EQ(Report({"--torch-operator", "*.blocks.1"})["dispatch_count"], 3);
  EXPECT_EQ(Report({"--operator", "back"})["dispatch_count"], 2);
  EXPECT_THAT(last_.out, HasSubstr("its own profiler saw 1\n"));
}

TEST_F(CallSites, OfPyTorchAreLearntAndWatchedAgainWhenAStepIsNew) {
  if (PythonOf("torch").empty()) GTEST_SKIP() << "scripts/setup could not install PyTorch";
  Record("trace", Script(PythonOf("torch"), "long_training.py"));
  const auto counts = [&](const std::string& by, const std::string& kernel) {
    const Json report = Report({"--by", by, "-k", kernel});
    std::map<std::string, int> all;
    for (const Json& group : report["groups"]) all[group["name"]] = group["count"];
    return all;
  };
  // The first launch of the first new backward pass is the surprise.
  std::map<std::string, int> expected{{"(no module)", 1}};
  for (int layer = 0; layer < 10; ++layer)
    expected[Format("Net.layers.{}", layer)] = layer == 4 ? 300 : layer == 9 ? 399 : 400;
  EXPECT_EQ(counts("module", "back"), expected);
  EXPECT_EQ(counts("shapes", "forth"),
            (std::map<std::string, int>{{"GeneratedBackwardFor_test_forth_default [2]", 3900}}));
  EXPECT_THAT(OfKernel("forth"), testing::Contains(HasSubstr("forth_default > ")));  // Not watched.
}

}  // namespace
}  // namespace ridge::test
