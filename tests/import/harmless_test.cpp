#include "workload/harmless.hpp"

#include <gtest/gtest.h>

namespace ridge {
namespace {

TEST(Harmless, NamesKeepTheProgramAndKnownWords) {
  for (const std::string_view name :
       {"python3.10", "GPU Process", "VLLM::EngineCore", "stream 7", "THREAD 1 (11801)",
        "COMPUTE AGENT [1] QUEUE [0] (GPU)", "Stream #13(Compute)", "/device:GPU:0",
        "thread 4100 (pt_autograd_0)", "python (rank 1023)"}) {
    EXPECT_EQ(HarmlessName(name), name);
  }
  const std::vector<std::string> hosts = {"node7"};
  for (const auto& [name, harmless] : {std::pair("/usr/bin/python3 -m train", "python3"),
                                       {"login swordfish", "login"},
                                       {"unlock 483920", "unlock"},
                                       {"get https://example.org/a/b", "get"},
                                       {"python a.py (rank 3)", "python (rank 3)"},
                                       {"thread 7 (python a.py)", "thread 7 (python)"},
                                       {"TOKEN=a/b python", ""},
                                       {"https://example.org/a/b", ""},
                                       {"ann@node8", ""},
                                       {"node8:41 python", ""},
                                       {"node8.lab.example", ""},
                                       {"10.0.0.5", ""},
                                       {"node7-worker", ""},
                                       {"node70", "node70"}}) {
    EXPECT_EQ(HarmlessName(name, hosts), harmless) << name;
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
