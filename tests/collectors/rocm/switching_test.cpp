// Counting goes on and off while the stand-in SDK has launches in flight. That ends the program
// with status 70 wherever the real one would hang or stall.
#include <set>

#include "collectors/rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;
using testing::Not;

// The parameter chooses the SDK's version.
class RocmSwitching : public ScriptedRocmMachine, public testing::WithParamInterface<const char*> {
 protected:
  Workload Count(const std::string& script) {
    folder_.Write("one", "TA_A");
    return Profile("--counters one",
                   Format("knows=GRBM_GUI_ACTIVE,TA_A {} {}", GetParam(), script));
  }

  static std::set<std::string> CountedKernels(const Workload& workload) {
    std::set<std::string> names;
    for (const DispatchIndex dispatch : workload.passes.at(0).dispatches)
      names.insert(workload.kernels[workload.dispatches[dispatch].kernel].name);
    return names;
  }
};

TEST_P(RocmSwitching, GoesOffAndOnBetweenTheLaunchesOfFourBusyQueues) {
  const Workload workload = Count("queues=a,500 queues=b,500 queues=c,500");
  EXPECT_EQ(workload.dispatches.size(), 6000);
  EXPECT_THAT(CountedKernels(workload), ElementsAre("a", "b", "c"));
  EXPECT_LT(std::stoi(last_.out), 1200) << "launches were serialised";
  EXPECT_THAT(workload.notes, IsEmpty());
}

TEST_P(RocmSwitching, GoesOffForCollectivesAndPausesAmongBusyQueues) {
  const Workload workload =
      Count("queues=a,2 rccl=ring queues=b,2 pause queues=c,2 resume queues=d,2");
  EXPECT_THAT(CountedKernels(workload), ElementsAre("a", "b", "d"));
  EXPECT_EQ(std::stoi(last_.out), 24) << "launches were serialised";
}

TEST_P(RocmSwitching, StaysOffWhileAKernelWaitsForALaterOne) {
  const Workload workload =
      Count("launch=a,1000 queue=0 spin=waiter,setter queue=1 launch=b,50 launch=setter sync");
  EXPECT_EQ(workload.dispatches.size(), 1052);
  EXPECT_THAT(CountedKernels(workload), ElementsAre("a"));
  EXPECT_THAT(workload.notes, Contains(Field(&Note::code, "counting_deferred")));
}

TEST_P(RocmSwitching, GoesOnAgainOnceALongKernelHasEnded) {
  const Workload workload = Count(
      "launch=a,1000 queue=0 spin=long,last queue=1 launch=b sleep=300 launch=last sync launch=c");
  EXPECT_THAT(CountedKernels(workload), ElementsAre("a", "c"));
}

TEST_P(RocmSwitching, NeverSerialisesKernelsThatWereSeenToWaitForEachOther) {
  const std::string pair = "queue=0 spin=waiter,setter queue=1 launch=setter sync ";
  const Workload workload = Count("launch=a,1000 " + pair + pair + pair);
  EXPECT_EQ(workload.dispatches.size(), 1006);
  EXPECT_THAT(CountedKernels(workload), Not(Contains("waiter")));
  EXPECT_THAT(workload.notes, Contains(Field(&Note::code, "counting_stopped")));
}

INSTANTIATE_TEST_SUITE_P(Sdk, RocmSwitching, testing::Values("", "drains"), [](const auto& sdk) {
  return *sdk.param ? "ThatDrains" : "ThatFreesTheBarrier";
});

}  // namespace
}  // namespace ridge::test
