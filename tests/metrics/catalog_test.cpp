#include <gmock/gmock.h>

#include "metrics/catalog_lint.hpp"
#include "metrics/chip_facts.hpp"
#include "metrics/counter_needs.hpp"
#include "support/analysis_helpers.hpp"
#include "support/errors.hpp"

namespace ridge {
namespace {
using test::BuiltInCatalog;
using test::CatalogFrom;
using test::ErrorOf;
using testing::Contains;
using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

TEST(Lint, TheBuiltInCatalogIsClean) {
  EXPECT_THAT(FindCatalogFaults(BuiltInCatalog()), IsEmpty());
  EXPECT_THAT(FindCatalogBlemishes(BuiltInCatalog()), IsEmpty());
}

TEST(Lint, EachFaultIsFound) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(metric.m.formula = "typo")", "m: 'typo' is no term"},
      {R"(term = {a = "b + 1", b = "2 * a"})", "cycle"},
      {R"(metric.m.formula.gfx9999 = "1")", "unknown target 'gfx9999'"},
      {R"(metric.m.unit.nvida = "bytes")", "m: unknown target 'nvida'"},
      {R"(rule = [{name = "r", advice.nvida = "Try."}])", "r: unknown target 'nvida'"},
      {R"(rule = [{name = "lds.bank_conflict", when = ["1 > 0"]}])", "a new rule needs 'problem'"},
      {R"(arch.a = {vendor = "amd", lineage = ["a"], facts.simds = 4})", "[facts] has no 'simds'"},
      {R"(model = [{name = "M", arch = "gfx9999"}])", "M: there is no [arch.gfx9999]"},
      {R"(metric.m.label = "M")", "m: no formula"},
      {R"(word.wave.nvida = "warp")", "wave: unknown target 'nvida'"},
      {R"(slots = [{for = "gfx9999", blocks.SQ = 8}])", "slots: unknown target 'gfx9999'"},
      {R"(slots = [{for = "amd", blocks.SQ = 0}])", "SQ needs at least one"},
      {R"(timeline_rule = [{name = "snyc", at_least = 0.5}])", "snyc: a new timeline rule needs"},
      {R"(table = [{id = "7.1", title = "T", rows = []}])", "no [[block]] with id 7"},
      {R"(table = [{id = "7.1", title = "T", rows = ["m"]}])", "table 7.1: there is no metric 'm'"},
      {R"(limit = [{side = "memory", name = "L", metric = "m"}])", "limit L: there is no metric"}};
  for (const auto& [toml, fault] : cases) {
    EXPECT_THAT(FindCatalogFaults(CatalogFrom(toml)), Contains(HasSubstr(fault))) << toml;
  }
}

TEST(Lint, EachBlemishIsFound) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"(metric.m.formula = "A")", "no label"},
      {R"(metric.m.formula = "A")", "no unit"},
      {R"(metric.m = {formula = "A", doc = "no full stop"})", "one-line sentence"},
      {R"(metric.m = {formula = "A", unit = "GB/s"})", "has no duration"},
      {R"(metric.m = {formula = "A", unit = "percent", normalize = true})", "only counts"},
      {R"(metric.m.formula = "A")", "m: no table or formula uses it"},
      {R"(term.t = "A")", "t: no formula uses it"}};
  for (const auto& [toml, blemish] : cases) {
    EXPECT_THAT(FindCatalogBlemishes(CatalogFrom(toml)), Contains(HasSubstr(blemish))) << toml;
  }
}

TEST(CatalogFile, ErrorsNameFileAndLine) {
  const auto error = [](std::string_view toml) { return ErrorOf([&] { CatalogFrom(toml); }); };
  EXPECT_THAT(error("[metric.m]\nfromula = \"1\""),
              HasSubstr("test.toml:2: unknown key 'fromula'"));
  EXPECT_THAT(error("\n\nterm.t = \"1 +\""), HasSubstr("test.toml:3: expected a number"));
  EXPECT_THAT(error("[[table]]\nid = \"7\""), HasSubstr("such as \"17.2\""));
  EXPECT_THAT(error("[metric"), HasSubstr("test.toml:1:"));
}

TEST(CatalogFile, AUsersFormulaReplacesThoseOfAllChips) {
  const Catalog catalog = CatalogFrom(R"(metric."l2.hit_rate".formula = "42")", BuiltInCatalog());
  const Lineage lineage = catalog.LineageOf(catalog.DeviceOfArch("gfx942"));
  EXPECT_EQ(ToString(*catalog.metrics.at("l2.hit_rate").formula.For(lineage)), "42");
}

TEST(Words, AreTheMakersUnlessTheGpuIsUsedThroughVulkan) {
  const auto word_of = [](Device device) {
    BuiltInCatalog().Describe(device);
    return std::string(device.Word("compute units"));
  };
  EXPECT_EQ(word_of(Device::Through(GpuApi::kRocm)), "CUs");
  EXPECT_EQ(word_of({.arch = "sm_90"}), "SMs");
  EXPECT_EQ(word_of({.maker = Maker::kNvidia, .api = GpuApi::kVulkan}), "compute units");
  EXPECT_EQ(word_of({}), "compute units");
}

TEST(CatalogFile, AUsersModelAndRoofReplaceTheirNamesakes) {
  const Catalog catalog = CatalogFrom(
      R"(model = [{name = "MI325X", arch = "gfx942", names = ["MI325X"], facts.max_sclk = 1234}]
         roof = [{name = "hbm", amount = "traffic.l1", rate = "l2.hit_rate"}])",
      BuiltInCatalog());
  Device device{.arch = "gfx942", .model = "MI325X"};
  std::vector<Note> notes;
  CompleteDevice(catalog, {}, device, notes);
  EXPECT_EQ(device.Fact("max_sclk"), 1234);
  EXPECT_EQ(catalog.roofs.size(), BuiltInCatalog().roofs.size());
  EXPECT_EQ(std::ranges::find(catalog.roofs, "hbm", &RoofDefinition::name)->amount, "traffic.l1");
}

constexpr std::string_view kSmallCatalog = R"toml(
  arch.old = {vendor = "amd", lineage = ["old"]}
  arch.new = {vendor = "amd", lineage = ["new"]}
  term.per_wave = "WAVES"
  metric."l2.rate" = {formula = "HITS / (HITS + MISSES)", same_pass = true}
  metric."l2.reads" = {formula.new = "either(READS, DERIVED)", unit = "requests", normalize = true}
  metric."l2.channel" = {formula = "TCC_X[channel]"}
  metric.busy = {formula = "BUSY", peak = "CYCLES"}
  block = [{id = 17, alias = "cache", title = "L2"}]
  limit = [{side = "compute", name = "all", metric = "busy"}]
  table = [{id = "17.1", title = "T", rows = [{metric = "l2.reads", only = "new"}, "l2.rate"]},
           {id = "17.2", title = "C", per = "channel", rows = ["l2.channel"]}])toml";

std::vector<std::string> Rows(const std::string& arch, const LayoutOptions& options) {
  const Catalog catalog = CatalogFrom(kSmallCatalog);
  std::vector<std::string> rows;
  for (const TableLayout& table :
       MakeLayout(catalog, catalog.LineageOf(catalog.DeviceOfArch(arch)), options).tables) {
    for (const Entry& entry : table.entries) rows.push_back(entry.id + " " + entry.name);
  }
  return rows;
}

TEST(Layout, IdsArePositionsAmongAChipsRows) {
  EXPECT_THAT(Rows("old", {.tokens = {"17.1"}}), ElementsAre("17.1.0 l2.rate"));
  EXPECT_THAT(Rows("new", {.tokens = {"17.1"}}), ElementsAre("17.1.0 l2.reads", "17.1.1 l2.rate"));
}

TEST(Layout, TokensAreIdsAliasesOrNames) {
  EXPECT_THAT(Rows("new", {.tokens = {"l2.rate", "17.2.1"}, .instances = {.channels = 12}}),
              ElementsAre("17.1.1 l2.rate", "17.2.1 l2.channel"));
  EXPECT_EQ(Rows("new", {.tokens = {"CACHE"}}).size(), 3);
  EXPECT_EQ(Rows("new", {.tokens = {"TCC"}}).size(), 3);
  EXPECT_THAT(Rows("new", {.tokens = {"1"}}), IsEmpty());
}

TEST(CounterNeeds, SummaryFirstAndOnlyTheFirstAlternative) {
  const Catalog catalog = CatalogFrom(kSmallCatalog);
  const std::vector<CounterNeed> needs =
      CounterNeeds(catalog, catalog.DeviceOfArch("new"), {"17.1"});
  const auto need = [](const std::vector<std::string>& counters) {
    return Field(&CounterNeed::counters, counters);
  };
  ASSERT_THAT(needs, ElementsAre(need({"BUSY", "CYCLES"}), need({"READS"}),
                                 need({"HITS", "MISSES"}), need({"WAVES"})));
  EXPECT_TRUE(needs[0].for_summary);
  EXPECT_TRUE(needs[2].same_pass);

  const auto is_usable = UsableCounters(catalog, catalog.DeviceOfArch("new"), {});
  EXPECT_TRUE(is_usable("DERIVED"));
  EXPECT_TRUE(is_usable("TCC_X[31]"));
  EXPECT_FALSE(is_usable("TCC_X"));
}

struct Completed {
  Device device;
  std::vector<Note> notes;
};

Completed Complete(const std::string& arch, const std::vector<Property>& recorded,
                   const std::vector<Property>& overrides = {}) {
  Completed result{{.arch = arch, .model = "MI300", .properties = recorded}};
  CompleteDevice(BuiltInCatalog(), overrides, result.device, result.notes);
  return result;
}

const std::vector<Property> kWrongMi325x{
    {"gpu_chip_id", "29861"}, {"cu_per_gpu", "304"},   {"max_sclk", "1900"}, {"max_mclk", "1500"},
    {"num_xcd", "1"},         {"total_l2_chan", "16"}, {"hbm_bw", "768"}};

TEST(ChipFacts, ImpossibleCountsAreCorrectedAndClocksTrusted) {
  const auto [device, notes] = Complete("gfx942", kWrongMi325x);
  EXPECT_EQ(device.model, "MI325X");
  EXPECT_EQ(device.Fact("num_xcd"), 8);
  EXPECT_EQ(device.Fact("total_l2_chan"), 128);
  EXPECT_EQ(device.Fact("hbm_bw"), 6144);  // 1.5 GHz x 32 B x 128 channels.
  EXPECT_EQ(device.Fact("max_sclk"), 1900);
  EXPECT_THAT(notes, ElementsAre(Field(&Note::message, HasSubstr("num_xcd from 1 to 8"))));
}

TEST(ChipFacts, APartitionKeepsItsOneDie) {
  const auto [device, notes] = Complete("gfx942", {{"gpu_chip_id", "29857"},
                                                   {"cu_per_gpu", "38"},
                                                   {"num_xcd", "1"},
                                                   {"total_l2_chan", "16"},
                                                   {"memory_partition", "NPS4"}});
  EXPECT_EQ(device.Fact("num_xcd"), 1);
  EXPECT_EQ(device.Fact("num_hbm_channels"), 32);
  EXPECT_THAT(notes, Not(Contains(Field(&Note::code, "corrected_specs"))));
}

TEST(ChipFacts, TheUsersCorrectionStands) {
  const Device device =
      Complete("gfx942", kWrongMi325x, {{"num_xcd", "2"}, {"max_mclk", "1000"}}).device;
  EXPECT_EQ(device.Fact("total_l2_chan"), 32);
  EXPECT_EQ(device.Fact("hbm_bw"), 4096);
}

TEST(ChipFacts, TheChipIdNamesAMissingArchitecture) {
  EXPECT_EQ(Complete("", kWrongMi325x).device.arch, "gfx942");
  EXPECT_EQ(Complete("", {{"cu_per_gpu", "104"}}).device.arch, "");
}

TEST(ChipFacts, AnUnknownChipGetsANote) {
  EXPECT_THAT(Complete("gfx9999", {}).notes, ElementsAre(Field(&Note::code, "unknown_chip")));
}

}  // namespace
}  // namespace ridge
