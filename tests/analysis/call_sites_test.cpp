// Grouping by call site, on a synthetic trace in torch.profiler's format.

#include <map>

#include <gmock/gmock.h>

#include "base/format.hpp"
#include "store/timeline/source_files.hpp"
#include "support/paths.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using Times = std::map<std::string, double>;

class TorchTrace : public testing::Test {
 protected:
  TorchTrace() {
    Range("python_function", "/home/ann/train.py(3): <module>", 1, 0, 1000);
    Range("python_function", "nn.Module: Net_0", 1, 10, 300);
    Range("python_function", "/home/ann/net.py(7): forward", 1, 11, 290);
    Range("python_function", "nn.Module: Linear_0", 1, 20, 100);
    Range("python_function", "torch/nn/modules/linear.py(114): forward", 1, 21, 90);
    Range("cpu_op", "aten::linear", 1, 30, 70, R"("Sequence number":5,"Fwd thread id":0)");
    Range("cpu_op", "aten::mm", 1, 40, 50, R"("Sequence number":5,"Input Dims":[[4,8],[8,2],[]])");
    Work("kernel", "gemm", 1, 50, 100, 30);
    Range("cpu_op", "aten::copy_", 1, 400, 50);
    Work("gpu_memcpy", "Memcpy HtoD", 1, 410, 430, 10);
    const char* const backward = R"("Sequence number":5,"Fwd thread id":1)";
    Range("cpu_op", "autograd::engine::evaluate_function: MmBackward0", 2, 500, 200, backward);
    Range("cpu_op", "MmBackward0", 2, 510, 100, backward);
    Range("cpu_op", "aten::mm", 2, 520, 50, R"("Input Dims":[[4,2],[2,8]])");
    Work("kernel", "gemm", 2, 530, 540, 50);
    Range("cpu_op", "aten::add_", 2, 620, 50);
    Work("kernel", "add", 2, 630, 640, 10);
    path_ = folder_.Write("trace.json", R"({"traceEvents":[)" + events_.substr(1) + "]}");
  }

  [[nodiscard]] Json Report(std::vector<std::string> options) const {
    options.insert(options.end(), {"-p", path_});
    return AnalyzeAsJson(options)["workloads"][0];
  }
  [[nodiscard]] Times Microseconds(std::vector<std::string> options,
                                   const char* field = "gpu_ns") const {
    const Json report = Report(std::move(options));
    Times times;
    for (const Json& group : report["groups"])
      times[group["name"]] = group[field].get<double>() / 1000;
    return times;
  }

  std::string path_;

 private:
  void Range(const char* category, const char* name, int thread, int at_us, int length_us,
             const std::string& arguments = "") {
    events_ += Format(
        R"(,{{"ph":"X","cat":"{}","name":"{}","pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}})",
        category, name, thread == 7 ? 0 : 90, thread, at_us, length_us, arguments);
  }
  void Work(const char* category, const char* name, int thread, int call_us, int at_us,
            int length_us) {
    const std::string arguments = Format(R"("device":0,"correlation":{})", call_us);
    Range("cuda_runtime", "cudaLaunchKernel", thread, call_us, 5, arguments);
    Range(category, name, 7, at_us, length_us, arguments);
  }

  TempFolder folder_;
  std::string events_;
};

TEST_F(TorchTrace, GroupsByTheInnermostOperatorWithItsCopies) {
  EXPECT_EQ(Microseconds({"--by", "operator"}),
            (Times{{"aten::mm", 80}, {"aten::copy_", 10}, {"aten::add_", 10}}));
  EXPECT_EQ(Report({"--list-torch-operators"})["groups"][0]["percent"], 80);
  EXPECT_EQ(Microseconds({"--by", "shapes", "-k", "gemm"}),
            (Times{{"aten::mm [4, 8], [8, 2]", 30}, {"aten::mm [4, 2], [2, 8]", 50}}));
}

TEST_F(TorchTrace, GivesBackwardWorkTheForwardLineAndModule) {
  EXPECT_EQ(Microseconds({"--by", "line"}), (Times{{"net.py:7", 90}, {"train.py:3", 10}}));
  EXPECT_EQ(Microseconds({"--by", "module"}), (Times{{"Net_0.Linear_0", 90}, {"(no module)", 10}}));
  EXPECT_EQ(Report({"--by", "line", "--with-private"})["groups"][0]["name"], "/home/ann/net.py:7");
}

TEST_F(TorchTrace, GivesEachGapToTheWorkThatEndsIt) {
  EXPECT_EQ(Microseconds({"--by", "line"}, "idle_ns"),
            (Times{{"net.py:7", 150}, {"train.py:3", 300}}));
  EXPECT_EQ(Report({})["timeline"]["gaps"][0]["line"], "train.py:3");
}

TEST_F(TorchTrace, SelectsByAnyOperatorOrModuleAroundALaunch) {
  EXPECT_EQ(Report({"--operator", "add_"})["dispatch_count"], 1);
  EXPECT_EQ(Report({"--operator", "*Backward*"})["dispatch_count"], 2);
  EXPECT_EQ(Report({"--torch-operator", "*/torch.nn.functional.linear"})["dispatch_count"], 3);
  EXPECT_THAT(RunRidge({"analyze", "-p", path_, "--operator", "conv"}).err,
              testing::HasSubstr("recorded operators: aten::add_, aten::mm"));
}

TEST(SourceFiles, TellTheUsersFromInstalledAndGeneratedOnes) {
  for (const char* own :
       {"/home/ann/train.py", "/usr/src/app/main.py", "/w/include/step.hpp", "<stdin>"})
    EXPECT_TRUE(timeline::IsOwnSource(own)) << own;
  for (const char* other : {"/home/ann/.venv/lib/python3.12/site-packages/torch/_ops.py",
                            "/opt/conda/lib/python3.9/threading.py", "<frozen runpy>",
                            "/cache/ab/cabcdefghijklmnopqrstuvwxyz234567abcdefghijklmnopqrs.py",
                            "/usr/include/c++/12/thread", ""}) {
    EXPECT_FALSE(timeline::IsOwnSource(other)) << other;
  }
}

TEST(SourceFiles, LoseTheirFoldersButStayApart) {
  timeline::SourceFiles files(Privacy::kShared);
  EXPECT_EQ(files.NameOf("/home/ann/a/model.py"), "model.py");
  EXPECT_EQ(files.NameOf("/home/ann/b/model.py"), "model.py#2");
  EXPECT_EQ(files.NameOf("/home/ann/a/model.py"), "model.py");
  EXPECT_EQ(files.NameOf("/home/ann/env/lib/python3.12/site-packages/torch/_ops.py"),
            "torch/_ops.py");
  EXPECT_EQ(files.NameOf("/home/ann/env/lib/python3.12/json/decoder.py"), "json/decoder.py");
  EXPECT_EQ(files.NameOf("/home/ann/lib/python3.x/secret/a.py"), "a.py");
}

}  // namespace
}  // namespace ridge::test
