#include "store/workload/harmless.hpp"

#include <gtest/gtest.h>

namespace ridge {
namespace {

TEST(Harmless, NamesKeepTheProgramAndKnownWords) {
  for (const std::string_view name :
       {"python3.10", "GPU Process", "VLLM::EngineCore", "stream 7", "THREAD 1 (11801)",
        "COMPUTE AGENT [1] QUEUE [0] (GPU)", "Stream #13(Compute)", "/device:GPU:0",
        "thread 4100 (pt_autograd_0)", "python (rank 1023)"}) {
    EXPECT_EQ(HarmlessThreadName(name), name);
    if (!name.starts_with("thread")) {
      EXPECT_EQ(HarmlessForeignProcessName(name, {}), name);
    }
  }
  const std::vector<std::string> hosts = {"node7"};
  for (const auto& [name, harmless] : {std::pair("/usr/bin/python3 -m train", "python3"),
                                       {"login swordfish", "login"},
                                       {"unlock 483920", "unlock"},
                                       {"get https://example.org/a/b", "get"},
                                       {"python a.py (rank 3)", "python (rank 3)"},
                                       {"TOKEN=a/b python", ""},
                                       {"https://example.org/a/b", ""},
                                       {"ann@node8", ""},
                                       {"node8:41 python", ""},
                                       {"node8.lab.example", ""},
                                       {"10.0.0.5", ""},
                                       {"node7-worker", ""},
                                       {"gpu-node-17", ""},
                                       {"dgx-a100-03 (pid 5)", ""},
                                       {"nid001234 python a.py", ""},
                                       {"frodo /device:GPU:0", "/device:GPU:0"},
                                       {"frodo.lab:/host:CPU x", "/host:CPU"},
                                       {"./resnet50 a", "resnet50"},
                                       {"python3 a", "python3"},
                                       {"worker-12", "worker-12"},
                                       {"node70", "node70"}}) {
    EXPECT_EQ(HarmlessForeignProcessName(name, hosts), harmless) << name;
  }
}

TEST(Harmless, ThreadsKeepAFewPlainWords) {
  const std::vector<std::string> hosts = {"frodo"};
  for (const std::string_view name : {"NCCL Service 0", "CUDA Launch Thread", "H2D prefetch",
                                      "nccl-proxy-12", "Thread-3 (_pin_memory_loop)"}) {
    EXPECT_EQ(HarmlessThreadName(name, hosts), name);
  }
  for (const auto& [name, harmless] : {std::pair("thread 7 (python a.py)", "thread 7 (python)"),
                                       {"serve --key letmein", "serve"},
                                       {"login hunter2", "login"},
                                       {"reader for frodo", "reader for"}}) {
    EXPECT_EQ(HarmlessThreadName(name, hosts), harmless) << name;
  }
}

TEST(Harmless, AHostCalledByAShortWordGoesOnlyWhereToolsPutIt) {
  const std::vector<std::string> hosts = {"gpu", "node7"};
  for (const std::string text : {"Pass --gpu-id for the gpu", "gpu__time_duration.sum is absent",
                                 "gpu-run", "runs/gpu-run/a.csv", "gpu time", "node70"}) {
    EXPECT_EQ(WithoutHostsInPaths(text, hosts), text);
  }
  for (const auto& [text, shared] : {std::pair("gpu", "HOST"),
                                     {"In gpu/41_results.json", "In HOST/41_results.json"},
                                     {"out/gpu is empty", "out/HOST is empty"},
                                     {"gpu_41.17.pt.trace.json", "HOST_41.17.pt.trace.json"},
                                     {"trace_node7", "trace_HOST"}}) {
    EXPECT_EQ(WithoutHostsInPaths(text, hosts), shared);
  }
}

TEST(Harmless, UnknownPropertiesAndArgumentsStayOnlyAsNumbers) {
  EXPECT_TRUE(IsHarmlessProperty("gpu_model", "MI300X"));
  EXPECT_TRUE(IsHarmlessProperty("roof_hbm", "4.1e+03"));
  EXPECT_FALSE(IsHarmlessProperty("hostname", "17"));
  EXPECT_FALSE(IsHarmlessProperty("node", "n17"));
  EXPECT_TRUE(IsHarmlessEventArgument("Input Dims", "[[2,3],[]]"));
  EXPECT_TRUE(IsHarmlessEventArgument("dtype", "BFloat16"));
  EXPECT_FALSE(IsHarmlessEventArgument("peer", "10.0.0.5"));
}

}  // namespace
}  // namespace ridge
