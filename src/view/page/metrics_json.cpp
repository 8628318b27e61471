#include "analysis/kernels/explanation.hpp"
#include "view/files/json_parts.hpp"
#include "view/page/documents.hpp"
#include "view/page/short_number.hpp"
#include "view/text/charts/memory_layout.hpp"

namespace ridge {
namespace {

// The reason why it is missing; its statistics; or those and how they were estimated.
void WriteCell(const MetricValue& value, std::span<const Statistic> statistics, bool is_instance,
               JsonWriter& json) {
  if (value.missing) return json.Value(Name(*value.missing));
  const auto write_numbers = [&] {
    json.Array(statistics, [&](Statistic statistic) {
      json.Value(is_instance ? Shortened(value[statistic]) : value[statistic]);
    });
  };
  if (!value.estimate) return write_numbers();
  json.Object([&] {
    json.Key("numbers");
    write_numbers();
    WriteEstimate(value.estimate, json);
  });
}

struct PageSubject {
  const Subject* subject;
  std::optional<KernelIndex> kernel;  // None for the whole selection.
};

std::vector<PageSubject> SubjectsOf(const Analysis& analysis) {
  std::vector<PageSubject> subjects{{&analysis}};
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (kernel.is_detailed) subjects.push_back({&kernel, kernel.kernel});
  }
  return subjects;
}

void WriteRow(const Entry& entry, JsonWriter& json) {
  json.Member("id", entry.id);
  json.Member("name", entry.name);
  json.Member("label", entry.instance < 0 ? entry.label : entry.column);
  json.Member("unit", entry.unit);
  if (entry.instance >= 0) json.Member("instance", entry.instance);
}

void WriteChart(const Analysis& analysis, size_t index, JsonWriter& json) {
  constexpr int kFigureColumns = 12;
  const MemoryLayout layout =
      LayOutMemoryChart(analysis.layout.tables[index], analysis.device, [&](size_t i) {
        return analysis.metrics[index][i].missing == Missing::kNotOnThisChip ? 0 : kFigureColumns;
      });
  const auto write_place = [&](ChartPoint at, int width) {
    json.Member("x", at.x);
    json.Member("y", at.y);
    json.Member("width", width);
  };
  const auto write_labels = [&](const std::vector<ChartLabel>& labels) {
    json.Key("labels").Objects(labels, [&](const ChartLabel& label) {
      json.Member("row", label.entry);
      json.Member("text", label.text);
      write_place(label.at, label.width);
    });
  };
  json.Member("width", layout.width);
  json.Member("height", layout.height);
  json.Key("boxes").Objects(layout.boxes, [&](const ChartBox& box) {
    json.Member("title", box.title);
    write_place(box.at, box.width);
    json.Member("height", box.height);
    write_labels(box.labels);
  });
  json.Key("arrows").Objects(layout.arrows, [&](const ChartArrow& arrow) {
    write_place(arrow.path.front(), arrow.path.back().x + 1 - arrow.path.front().x);
    write_labels(arrow.labels);
  });
}

void WriteTable(const Analysis& analysis, size_t index, JsonWriter& json) {
  const TableLayout& table = analysis.layout.tables[index];
  std::vector<Statistic> statistics = table.statistics;
  std::erase(statistics, Statistic::kAvg);
  statistics.insert(statistics.begin(), Statistic::kAvg);

  json.Member("id", table.id);
  json.Member("block", table.block);
  json.Member("title", table.title);
  if (table.is_memory_chart) json.Key("chart").Object([&] { WriteChart(analysis, index, json); });
  if (table.per) json.Member("per", NamesOf(*table.per).heading);
  json.Key("statistics").Array(statistics, [&](Statistic each) { json.Value(Name(each)); });
  json.Key("rows").Objects(table.entries, [&](const Entry& entry) { WriteRow(entry, json); });
  json.Key("subjects").Objects(SubjectsOf(analysis), [&](const PageSubject& each) {
    if (each.kernel) json.Member("kernel", *each.kernel);
    json.Key("cells").Array(each.subject->metrics[index], [&](const MetricValue& value) {
      WriteCell(value, statistics, table.per.has_value(), json);
    });
  });
}

// Normalising a count changes its unit.
bool IsIn(const TableLayout& table, const Layout& layout) {
  const auto same = std::ranges::find(layout.tables, table.id, &TableLayout::id);
  return same != layout.tables.end() &&
         std::ranges::equal(table.entries, same->entries, {}, &Entry::unit, &Entry::unit);
}

// The selection overlaps its kernels, so it is traced apart from them.
std::vector<std::vector<InputTrace>> TraceSubjects(const std::vector<PageSubject>& subjects,
                                                   InputTracer& tracer) {
  std::vector<std::span<const DispatchIndex>> sets;
  sets.reserve(subjects.size());
  for (const PageSubject& each : subjects) sets.emplace_back(each.subject->dispatches);
  std::vector<std::vector<InputTrace>> traces = tracer.Trace(std::span(sets).first(1));
  if (sets.size() > 1) {
    std::ranges::move(tracer.Trace(std::span(sets).subspan(1)), std::back_inserter(traces));
  }
  return traces;
}

void WriteInput(const InputTrace& input, JsonWriter& json) {
  WriteCell(input.value, {{Statistic::kAvg}}, input.name.ends_with(']'), json.Key("mean"));
  if (input.is_per_dispatch) json.Member("measured", input.measured);
  json.Member("origin", input.origin);
}

}  // namespace

std::string MetricsJson(const Analysis& analysis, const Layout* unnormalized) {
  std::vector<size_t> tables;
  for (size_t i = 0; i < analysis.layout.tables.size(); ++i) {
    if (!unnormalized || !IsIn(analysis.layout.tables[i], *unnormalized)) tables.push_back(i);
  }
  JsonWriter json;
  json.Objects(tables, [&](size_t index) { WriteTable(analysis, index, json); });
  return json.Take();
}

std::string InputsJson(const Catalog& catalog, const Analysis& analysis,
                       std::span<const WantedMetric> metrics) {
  InputTracer tracer(catalog, analysis);
  JsonWriter json;
  json.Object([&] {
    json.Key("metrics").Objects(metrics, [&](const WantedMetric& metric) {
      json.Member("name", metric.name);
      if (metric.instance >= 0) json.Member("instance", metric.instance);
      json.Member("normalization", Name(metric.normalization));
      json.Key("inputs").Array(tracer.Add(metric.name, metric.instance, metric.normalization),
                               [&](size_t place) { json.Value(place); });
    });
    const std::vector<PageSubject> subjects = SubjectsOf(analysis);
    const std::vector<std::vector<InputTrace>> traces = TraceSubjects(subjects, tracer);
    json.Key("names").Array(traces.front(),
                            [&](const InputTrace& input) { json.Value(input.name); });
    json.Key("subjects").Objects(subjects, [&](const PageSubject& each) {
      if (each.kernel) json.Member("kernel", *each.kernel);
      json.Member("count", each.subject->dispatches.size());
      json.Key("inputs").Objects(traces[&each - subjects.data()],
                                 [&](const InputTrace& input) { WriteInput(input, json); });
    });
  });
  return json.Take();
}

}  // namespace ridge
