// The timeline that the layer gives, which is the same under both commands.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collectors/vulkan/vulkan_machine.hpp"
#include "import/import.hpp"
#include "support/call_sites.hpp"
#include "support/traced_events.hpp"

namespace ridge::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using timeline::Event;
using timeline::EventKind;

// The parameter is the command.
class VulkanTimeline : public VulkanMachine, public testing::WithParamInterface<std::string> {
 protected:
  void Trace(const std::string& program, const std::string& options = "") {
    Record(Format("ridge {} --overwrite {}", GetParam(), options), program);
    events_ = EventsOf(Path("w"));
  }

  [[nodiscard]] const timeline::Tables& Tables() const { return events_->Tables(); }

  // Of any name if that is empty.
  [[nodiscard]] std::vector<Event> All(EventKind kind, std::string_view name = "") const {
    return events_->Where([&](const Event& event) {
      return event.kind == kind && (name.empty() || Tables().Names()[event.name] == name);
    });
  }

  // Each round of the scenario "reused" lies between the start of its submit and the end of its
  // wait. The clock may be out by `late_ns`.
  void ExpectOneClock(int64_t late_ns) const {
    const std::vector<Event> submits = All(EventKind::kCall, "vkQueueSubmit");
    const std::vector<Event> waits = All(EventKind::kWait, "vkQueueWaitIdle");
    const std::vector<Event> kernels = All(EventKind::kKernel);
    ASSERT_EQ(submits.size(), 6);
    ASSERT_EQ(waits.size(), 6);
    ASSERT_EQ(kernels.size(), 12);
    for (size_t i = 0; i < kernels.size(); ++i) {
      EXPECT_EQ(kernels[i].flow, submits[i / 2].flow);
      EXPECT_EQ(kernels[i].thread, submits[i / 2].track + 1);
      EXPECT_EQ(record::SequenceOf(kernels[i].launch), i);
      EXPECT_GE(kernels[i].begin_ns, submits[i / 2].begin_ns);
      EXPECT_LE(kernels[i].End(), waits[i / 2].End() + late_ns);
    }
    EXPECT_NE(submits[0].flow, submits[1].flow);
  }

  std::optional<TracedEvents> events_;
};

TEST_P(VulkanTimeline, PutsSubmitsWorkAndWaitsOnOneClock) {
  Trace(Program("reused"));
  ExpectOneClock(100'000);
  EXPECT_THAT(All(EventKind::kCopy), testing::IsEmpty()) << "the layer's own copies";
  EXPECT_THAT(All(EventKind::kPause), testing::IsEmpty());
  EXPECT_EQ(Tables().Shapes()[All(EventKind::kKernel, "work").back().detail].work_items, 384);
}

TEST_P(VulkanTimeline, ShowsEachQueue) {
  Trace(Program("two_queues", true));
  std::map<std::string, int> on_track;
  for (const Event& kernel : All(EventKind::kKernel)) ++on_track[Tables().TrackLabel(kernel.track)];
  EXPECT_THAT(on_track,
              ElementsAre(testing::Pair("GPU 0 Queue 0", 6), testing::Pair("GPU 0 Queue 1", 6)));
}

TEST_P(VulkanTimeline, MarksALabelThatNeverEnded) {
  Trace(Program("endless-label"));
  EXPECT_THAT(All(EventKind::kRange, "ended"), ElementsAre(Field(&Event::flags, 0)));
  EXPECT_THAT(All(EventKind::kRange, "endless"),
              ElementsAre(Field(&Event::flags, record::kUnfinished)));
}

TEST_P(VulkanTimeline, ShowsLabelsAroundTheirWork) {
  Trace(Program("labels"));
  const std::vector<Event> kernels = All(EventKind::kKernel);
  ASSERT_EQ(kernels.size(), 4);
  const auto spanning = [&](size_t first, size_t last) {
    return ElementsAre(testing::AllOf(Field(&Event::track, kernels[0].track),
                                      Field(&Event::begin_ns, kernels[first].begin_ns),
                                      testing::Property(&Event::End, kernels[last].End())));
  };
  EXPECT_THAT(All(EventKind::kRange, "outer"), spanning(0, 2));
  EXPECT_THAT(All(EventKind::kRange, "inner"), spanning(1, 2));
  Trace(Program("labels"), "--range inner");
  EXPECT_EQ(All(EventKind::kKernel).size(), 2);
}

TEST_P(VulkanTimeline, ShowsCopiesOnATransferQueueAndTheirMemory) {
  Trace(Program("copies", true));
  const auto twice = [](double bytes) {
    return ElementsAre(Field(&Event::value, bytes), Field(&Event::value, bytes));
  };
  EXPECT_THAT(All(EventKind::kFill), twice(4096));
  EXPECT_THAT(All(EventKind::kCopy, "Device to host"), twice(1024));
  EXPECT_THAT(All(EventKind::kCopy, "Host to device"), twice(8 * 4 * 8));
  EXPECT_THAT(All(EventKind::kAllocate), Contains(Field(&Event::value, 8192)));
  EXPECT_EQ(All(EventKind::kAllocate).size(), 4);
  EXPECT_EQ(All(EventKind::kFree).size(), 4);
}

TEST_P(VulkanTimeline, LosesNothingAtAnyKindOfEnd) {
  for (const auto& [scenario, count] : {std::pair("exit", 12), {"hard_exit", 12}, {"fork", 24}}) {
    Trace(Program(scenario));
    EXPECT_EQ(All(EventKind::kKernel).size(), count) << scenario;
  }
}

TEST_P(VulkanTimeline, KeepsWhatAKilledProgramDid) {
  EXPECT_EQ(Shell(Format("ridge {} -p w -- {}", GetParam(), Program("killed"))).status, 137);
  events_ = EventsOf(Path("w"));
  ExpectOneClock(100'000);
  EXPECT_EQ(ImportWorkload(Path("w")).dispatches.size(), 12);
}

using LavapipeTimeline = VulkanTimeline;

TEST_P(LavapipeTimeline, EstimatesAClockThatItCannotRead) {
  Trace("STAND_IN=clock " + Program("reused", true));
  ExpectOneClock(0);
  EXPECT_THAT(ImportWorkload(Path("w")).notes, Contains(Field(&Note::code, "estimated_clock")));
}

const auto kCommands = testing::Values("trace", "profile");
const auto kByCommand = [](const auto& test) { return test.param; };
TEST_P(VulkanTimeline, GivesWorkTheLineThatRecordedItAndCallsTheirOwn) {
  const auto at = [](const std::string& call) {
    return testing::HasSubstr(LineWith("tests/scripted_vulkan/program.cpp", call));
  };
  Trace(Program("reused"));
  EXPECT_THAT(ContextsOf(Path("w"), "kind = 'kernel'"),
              ElementsAre(at("vkCmdDispatch("), at("vkCmdDispatchIndirect(")));
  EXPECT_THAT(ContextsOf(Path("w"), "name = 'vkQueueSubmit'"),
              ElementsAre(testing::EndsWith("sample::Compute::Run")));
}

TEST_P(VulkanTimeline, HasPythonFrames) {
  for (const std::string& python : {PythonOf("3.9"), std::string("python3"), PythonOf("3.14")}) {
    if (python.empty()) GTEST_SKIP() << "scripts/setup could not install each Python";
    Trace(Format("{} -B {} {} reused", python, SourcePath("tests/call_sites/once.py").string(),
                 BuildPath("tests/scripted_vulkan/libvulkan_main.so").string()));
    EXPECT_THAT(
        ContextsOf(Path("w"), "kind IN ('kernel', 'allocate', 'wait')"),
        ElementsAre(testing::EndsWith("render " + LineWith("tests/call_sites/once.py", "# once"))));
  }
}

INSTANTIATE_TEST_SUITE_P(, VulkanTimeline, kCommands, kByCommand);
INSTANTIATE_TEST_SUITE_P(, LavapipeTimeline, kCommands, kByCommand);

}  // namespace
}  // namespace ridge::test
