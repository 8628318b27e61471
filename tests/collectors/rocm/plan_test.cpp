#include <cctype>
#include <cmath>
#include <map>
#include <set>

#include "analysis/open_workload.hpp"
#include "collect/plan/amd_planner.hpp"
#include "collect/plan/counter_choice.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"
#include "metrics/catalog_files.hpp"
#include "record/amd_counter.hpp"
#include "select/counter_instance.hpp"
#include "support/analysis_helpers.hpp"
#include "support/report_json.hpp"

namespace ridge::test {
namespace {

using collect::CounterGroup;
using collect::Counters;
using collect::PlanAmdPasses;
using record::AmdCounter;
using testing::ElementsAre;

const Catalog& BuiltIn() {
  static const Catalog catalog = LoadCatalog({});
  return catalog;
}

std::vector<Counters> Passes(const std::vector<CounterGroup>& groups) {
  std::vector<Counters> passes;
  for (record::Pass& pass : PlanAmdPasses(BuiltInCatalog(), "gfx942", groups).plan.passes) {
    std::erase(pass.counters, record::kAmdCycleCounter);
    passes.push_back(pass.counters);
  }
  return passes;
}

TEST(AmdPlanner, KeepsARatioTogetherAndPutsTheSummaryFirst) {
  EXPECT_THAT(Passes({{{"TA_A_sum"}}, {{"TA_B_sum", "TA_C_sum"}}, {{"TA_D_sum"}, true}}),
              ElementsAre(Counters{"TA_D_sum", "TA_A_sum"}, Counters{"TA_B_sum", "TA_C_sum"}));
}

TEST(AmdPlanner, RepeatsACounterOnlyIfThatTakesNoFurtherPass) {
  const std::vector<CounterGroup> groups = {{{"TA_A", "TA_B"}}, {{"TA_A", "TA_C"}}};
  EXPECT_THAT(Passes(groups), ElementsAre(Counters{"TA_A", "TA_B"}, Counters{"TA_A", "TA_C"}));
  EXPECT_THAT(Passes({groups[0], groups[1], {{"TA_D"}}}),
              ElementsAre(Counters{"TA_A", "TA_B"}, Counters{"TA_C", "TA_D"}));
}

TEST(AmdPlanner, GivesChannelsAndTheirSumOneSlot) {
  EXPECT_EQ(Passes({{{"TCC_A[]", "TCC_A_sum", "TCC_B[]", "TCC_C_sum", "TCC_D_sum"}}}).size(), 1);
}

TEST(AmdPlanner, SeparatesAccumulatorsFromEachOtherAndFromTheirLevel) {
  EXPECT_EQ(Passes({{{"SQ_A_ACCUM", "SQ_B_ACCUM"}}}).size(), 2);
  EXPECT_EQ(Passes({{{"SQ_A_ACCUM", "SQ_A"}}}).size(), 2);
}

TEST(AmdPlanner, LeavesOutWhatIsNoHardwareCounter) {
  EXPECT_THAT(PlanAmdPasses(BuiltInCatalog(), "gfx942", {{{"SQ_WAVES", "FETCH_SIZE"}}}).unknown,
              ElementsAre("FETCH_SIZE"));
  EXPECT_THROW(PlanAmdPasses(BuiltInCatalog(), "gfx1030", {}), Error);
}

TEST(AmdPlanner, ReachesTheLowerBoundForAFullProfile) {
  const std::map<std::string, size_t> slots = {{"SQ", 8},  {"TA", 2},  {"TD", 2},
                                               {"TCP", 4}, {"TCC", 4}, {"CPC", 2},
                                               {"CPF", 2}, {"SPI", 6}, {"GRBM", 2}};
  const auto least_passes = [&](const Counters& counters) {
    std::set<AmdCounter> events;
    for (const std::string& counter : counters) events.insert(AmdCounter::Parse(counter));
    std::map<std::string, size_t> taken;
    size_t passes = 0;
    for (const AmdCounter& event : events) {
      const size_t in_block = taken[event.Block()] += 1 + event.accumulates;
      passes = std::max(passes, (in_block - 1) / slots.at(event.Block()) + 1);
    }
    return passes;
  };
  for (const auto& [arch, expected] :
       {std::pair{"gfx908", 10}, {"gfx90a", 13}, {"gfx942", 13}, {"gfx950", 15}}) {
    const std::vector<CounterGroup> groups =
        collect::GroupsForBlocks(BuiltIn(), {.arch = arch}, {});
    Counters wanted;
    for (const CounterGroup& group : groups) {
      wanted.insert(wanted.end(), group.counters.begin(), group.counters.end());
    }
    const record::Plan plan = PlanAmdPasses(BuiltInCatalog(), arch, groups).plan;
    EXPECT_EQ(plan.passes.size(), expected) << arch;
    EXPECT_EQ(plan.passes.size(), least_passes(wanted)) << arch;
    std::set<std::string> planned;
    for (const record::Pass& pass : plan.passes) {
      EXPECT_EQ(least_passes(pass.counters), 1) << arch;
      planned.insert(pass.counters.begin(), pass.counters.end());
    }
    EXPECT_EQ(planned, std::set(wanted.begin(), wanted.end())) << arch;
  }
}

// Plays the first dispatch of a real recording through the scripted SDK.
class RoundTrip : public ScriptedRocmMachine {
 protected:
  void ExpectSameMetrics(const std::string& name, const std::string& options, int launches) {
    const std::filesystem::path recording = SharedPath("workloads") / name;
    const Workload original = OpenWorkload(BuiltIn(), recording, {.every_counter = true});
    Install(original.devices.front());
    folder_.Write("script",
                  MachineSteps(original.devices.front()) + LaunchSteps(original, launches));
    Profile(options, "@script");

    const std::string first = std::to_string(original.dispatches.front().id);
    const Json direct =
        AnalyzeAsJson({"-p", recording, "-d", first, "--all"}).at("workloads").at(0);
    std::map<std::string, Json> played;
    const Json report = AnalyzeAsJson({"-p", Path("w"), "--all"});
    for (const Json& metric : report.at("workloads").at(0).at("metrics"))
      played[Key(metric)] = metric;
    size_t compared = 0;
    for (const Json& metric : direct.at("metrics")) {
      const Json expected = metric.at("values").value("avg", Json());
      // Recorded counters that no metric uses are listed too, under their own names.
      if (!expected.is_number() || std::isupper(metric.at("name").get<std::string>().front()) != 0)
        continue;
      const Json actual = played[Key(metric)]["values"]["avg"];
      EXPECT_NEAR(actual.is_number() ? actual.get<double>() : NAN, expected,
                  1e-9 * std::abs(expected.get<double>()))
          << Key(metric);
      ++compared;
    }
    EXPECT_GT(compared, 300);
  }

 private:
  static std::string Key(const Json& metric) {
    return metric.at("id").dump() + metric.at("name").dump();
  }

  static std::string MachineSteps(const Device& gpu) {
    const double dies = gpu.Fact("num_xcd").value();
    return Format("gpus={}\nchip={},{},{},1\n", gpu.arch, dies,
                  gpu.Fact("se_per_gpu").value() / dies, gpu.Fact("total_l2_chan").value() / dies);
  }

  static std::string LaunchSteps(const Workload& workload, int launches) {
    std::map<std::string, double> read;
    for (const Pass& pass : workload.passes) {
      const size_t row = std::ranges::find(pass.dispatches, 0) - pass.dispatches.begin();
      for (const CounterColumn& column : pass.counters) {
        if (!std::isnan(column.values.at(row))) read.emplace(column.name, column.values[row]);
      }
    }
    std::string known = "knows=GRBM_COUNT";
    std::string steps;
    for (const auto& [name, sum] : read) {
      const AmdCounter counter = AmdCounter::Parse(name);
      const bool has_sum = read.contains(counter.event + "_sum");
      if (ParseInstance(name) && (has_sum || !name.ends_with("[0]"))) continue;
      if (name == counter.event && read.contains(name + "_ACCUM")) continue;
      known += "," + counter.event;
      steps += Format("counter={}{}", counter.event, counter.accumulates ? "_ACCUM" : "");
      double rest = sum;
      for (int i = 0; read.contains(Format("{}[{}]", counter.event, i)); ++i) {
        const double channel = read[Format("{}[{}]", counter.event, i)];
        steps += Format(",{}", channel);
        rest -= channel;
      }
      steps += ParseInstance(name) ? "\n" : Format(",{}\n", rest);
    }
    const Dispatch& dispatch = workload.dispatches.front();
    const LaunchShape& shape = workload.shapes[dispatch.shape];
    return Format("{}\n{}shape={:.0f},{},{},{},{},{},{}\nns={:.0f}\nlaunch=kernel,{}\n", known,
                  steps, shape.grid_size, shape.workgroup_size, shape.lds_bytes,
                  shape.scratch_bytes, shape.vgprs, shape.agprs, shape.sgprs, dispatch.duration_ns,
                  launches);
  }
};

TEST_F(RoundTrip, OneRunWithRotationOnAnMi300x) {
  SKIP_WITHOUT_SHARED_DATA();
  ExpectSameMetrics("vcopy-mi300x", "", 20);
  EXPECT_FALSE(exists(Path("w/rank-0/run-1")));
}

TEST_F(RoundTrip, RerunsOfOneLaunchOnAnMi210) {
  SKIP_WITHOUT_SHARED_DATA();
  ExpectSameMetrics("vcopy-mi200", "--replay application", 1);
  EXPECT_TRUE(exists(Path("w/rank-0/run-12")));
  EXPECT_FALSE(exists(Path("w/rank-0/run-13")));
}

}  // namespace
}  // namespace ridge::test
