#include "base/text.hpp"
#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

struct Metric {
  const Entry* entry;
  const MetricValue* value;
};

Stream<Metric> MetricsOf(const Subject& subject, const Analysis& analysis) {
  return {[&](const auto& take) {
    for (size_t table = 0; table < subject.metrics.size(); ++table) {
      const std::vector<Entry>& entries = analysis.layout.tables[table].entries;
      for (size_t row = 0; row < subject.metrics[table].size(); ++row) {
        take({&entries[row], &subject.metrics[table][row]});
      }
    }
  }};
}

}  // namespace

Shape<Entry> EntryShape() {
  Shape<Entry> shape{{"id", &Entry::id, "The position in the chip's tables."},
                     {"name", &Entry::name, "The stable name. One metric can have several ids."},
                     {"label", &Entry::label, "The name in tables."}};
  for (size_t i = 0; i < kDimensions.size(); ++i) {
    const auto instance = [i](const Entry& entry) {
      return If(entry.instance >= 0 && entry.dimension == Dimension(i), entry.instance);
    };
    shape.Add({kDimensions[i].keyword, instance, "In a table with a row for each."});
  }
  shape.Add({"column",
             [](const Entry& entry) { return If(!entry.column.empty(), ToLower(entry.column)); },
             "The quantity, in a per-instance table with several."});
  shape.Add({"unit", &Entry::unit, "Of its values."});
  return std::move(shape).WithColumns(
      {{"instance", [](const Entry& entry) { return If(entry.instance >= 0, entry.instance); },
        "The L2 channel, shader engine or CU, in a table with a row for each."}});
}

Shape<MetricValue> ValueShape() {
  constexpr std::array<std::string_view, kStatisticNames.size()> kMeanings{
      "Over the launches, as a ratio of totals.",
      "The least of a launch.",
      "The greatest of a launch.",
      "The first quartile.",
      "The median.",
      "The third quartile.",
      "The standard deviation.",
      "The most that the chip can do.",
      "avg as a share of peak."};
  Shape<MetricValue> statistics("", {});
  for (size_t i = 0; i < kStatisticNames.size(); ++i) {
    const auto get = [which = Statistic(i)](const MetricValue& value) {
      return If(value.Has(which), value[which]);
    };
    statistics.Add({kStatisticNames[i], get, kMeanings[i]});
  }
  return {{"values", kSelf, "", statistics},
          {"missing", &MetricValue::missing, "Why it has no values."},
          EstimateOf(&MetricValue::estimate)};
}

Shape<Estimate> EstimateShape() {
  return {
      "Estimate",
      {{"method", [](const Estimate& own) { return own.is_from_timer ? "timer" : "rotation"; },
        "`timer` if any input is a share of the timer's samples, and otherwise `rotation`."},
       {"shared", [](const Estimate& own) { return If(own.is_shared, true); },
        "present if the timer could not tell much of it from other work's."},
       {"scaled", [](const Estimate& own) { return If(own.is_scaled, true); },
        "present if it takes counts from similar launches, scaled by the timer's samples."},
       {"samples", &Estimate::samples, "the launches that measured its least-sampled input."},
       {"spread", &Estimate::spread,
        "the relative change from moving each counter by its standard deviation."},
       {"coverage", Always(&Estimate::coverage), "the share of the launches that it describes."},
       {"time_coverage", Always(&Estimate::time_coverage),
        "the share of the time that it describes."}}};
}

Shape<Subject> MetricsShape() {
  return {{"metrics",
           MetricsOf,
           "Each row of the chosen blocks; none for a kernel below the top ones.",
           {{&Metric::entry, EntryShape()}, {&Metric::value, ValueShape()}}}};
}

}  // namespace ridge::tables
