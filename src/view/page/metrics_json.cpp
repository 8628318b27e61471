#include "analysis/kernels/explanation.hpp"
#include "view/files/json_report.hpp"
#include "view/page/documents.hpp"
#include "view/page/shapes.hpp"
#include "view/text/charts/memory_layout.hpp"

namespace ridge::page {
namespace {

using tables::Shape;

struct EstimatedNumbers {
  std::vector<double> numbers;
  Estimate estimate;
};

// Why a value is missing; its statistics; or those and how they were estimated. A file holds tens
// of thousands, so they go without names.
using ValueCell = std::variant<Missing, std::vector<double>, EstimatedNumbers>;

ValueCell CellOf(const MetricValue& value, std::span<const Statistic> statistics,
                 bool is_instance) {
  if (value.missing) return *value.missing;
  std::vector<double> numbers;
  for (const Statistic statistic : statistics) {
    numbers.push_back(is_instance ? Shortened(value[statistic]) : value[statistic]);
  }
  if (!value.estimate) return numbers;
  return EstimatedNumbers{std::move(numbers), *value.estimate};
}

Shape<EstimatedNumbers> CellShape() {
  return {"EstimatedNumbers",
          {{"numbers", &EstimatedNumbers::numbers},
           {"estimate", &EstimatedNumbers::estimate, "", tables::EstimateShape()}}};
}

struct PageSubject {
  const Subject* subject;
  std::optional<KernelIndex> kernel;
  std::vector<InputTrace> inputs;
};

std::vector<PageSubject> SubjectsOf(const Analysis& analysis) {
  std::vector<PageSubject> subjects{{&analysis}};
  for (const KernelAnalysis& kernel : analysis.kernels) {
    if (kernel.is_detailed) subjects.push_back({&kernel, kernel.kernel});
  }
  return subjects;
}

Shape<PageSubject> OfKernelShape() {
  return {"OfKernel", {{"kernel", &PageSubject::kernel, "Absent for the whole selection."}}};
}

const std::vector<MetricValue>& ValuesOf(const Subject& subject, const TableLayout& table,
                                         const Analysis& analysis) {
  return subject.metrics[&table - analysis.layout.tables.data()];
}

std::vector<Statistic> StatisticsOf(const TableLayout& table) {
  std::vector<Statistic> statistics = table.statistics;
  std::erase(statistics, Statistic::kAvg);
  statistics.insert(statistics.begin(), Statistic::kAvg);
  return statistics;
}

std::vector<ValueCell> CellsOf(const PageSubject& own, const TableLayout& table,
                               const Analysis& analysis) {
  const std::vector<Statistic> statistics = StatisticsOf(table);
  std::vector<ValueCell> cells;
  for (const MetricValue& value : ValuesOf(*own.subject, table, analysis)) {
    cells.push_back(CellOf(value, statistics, table.per.has_value()));
  }
  return cells;
}

std::optional<MemoryLayout> ChartOf(const TableLayout& table, const Analysis& analysis) {
  constexpr int kFigureColumns = 12;
  if (!table.is_memory_chart) return std::nullopt;
  return LayOutMemoryChart(table, analysis.device, [&](size_t i) {
    return ValuesOf(analysis, table, analysis)[i].missing == Missing::kNotOnThisChip
               ? 0
               : kFigureColumns;
  });
}

Shape<MemoryLayout> ChartShape() {
  const Shape<ChartPoint> point{"ChartPoint", {{"x", &ChartPoint::x}, {"y", &ChartPoint::y}}};
  const Shape<ChartLabel> label{"ChartLabel",
                                {{&ChartLabel::at, point},
                                 {"width", &ChartLabel::width},
                                 {"text", &ChartLabel::text},
                                 {"row", &ChartLabel::entry}}};
  const Shape<ChartBox> box{"ChartBox",
                            {{&ChartBox::at, point},
                             {"width", &ChartBox::width},
                             {"height", &ChartBox::height},
                             {"title", &ChartBox::title},
                             {"labels", &ChartBox::labels, "", label}}};
  const Shape<ChartArrow> arrow{
      "ChartArrow",
      {{"path", &ChartArrow::path, "", point}, {"labels", &ChartArrow::labels, "", label}}};
  return {"MemoryLayout",
          {{"width", &MemoryLayout::width},
           {"height", &MemoryLayout::height},
           {"boxes", &MemoryLayout::boxes, "", box},
           {"arrows", &MemoryLayout::arrows, "", arrow}}};
}

// Normalising a count changes its unit.
bool IsIn(const TableLayout& table, const Layout& layout) {
  const auto same = std::ranges::find(layout.tables, table.id, &TableLayout::id);
  return same != layout.tables.end() &&
         std::ranges::equal(table.entries, same->entries, {}, &Entry::unit, &Entry::unit);
}

struct TracedMetric : WantedMetric {
  std::vector<size_t> inputs;
};

struct Inputs {
  std::vector<TracedMetric> metrics;
  std::vector<std::string> names;
  std::vector<PageSubject> subjects;
};

}  // namespace

tables::Record MetricTableShape() {
  const auto label = [](const Entry& own) { return own.instance < 0 ? own.label : own.column; };
  const auto per = [](const TableLayout& own) {
    return own.per ? &NamesOf(*own.per).heading : nullptr;
  };
  const auto subjects = [](const TableLayout&, const Analysis& analysis) {
    return SubjectsOf(analysis);
  };
  return Shape<TableLayout>{
      "MetricTable",
      {TableHeadingShape(),
       {"chart", ChartOf, "In the columns and lines of a terminal.", ChartShape()},
       {"per", per, "Channel, in a table with rows for each."},
       {"statistics", StatisticsOf, "Those that each cell has a number for."},
       {"rows",
        &TableLayout::entries,
        "",
        {"MetricRow",
         {MetricKeyShape<Entry>(), tables::EntryShape().Only({"id", "unit"}), {"label", label}}}},
       {"subjects", subjects, "", {OfKernelShape(), {"cells", CellsOf, "", CellShape()}}}}};
}

tables::Record InputsShape() {
  const auto mean = [](const InputTrace& own) {
    return CellOf(own.value, {{Statistic::kAvg}}, own.name.ends_with(']'));
  };
  const Shape<InputTrace> input{
      "Input",
      {{"mean", mean, "", CellShape()},
       {tables::When(&InputTrace::is_per_dispatch),
        {{"measured", &InputTrace::measured, "Absent for a fact of the GPU."}}},
       {"origin", &InputTrace::origin}}};
  const auto count = [](const PageSubject& own) { return own.subject->timing.count; };
  return Shape<Inputs>{
      "Inputs",
      {{"metrics",
        &Inputs::metrics,
        "",
        {MetricKeyShape<WantedMetric>(),
         {"normalization", &WantedMetric::normalization},
         {"inputs", &TracedMetric::inputs, "Places in the names, and in each subject's inputs."}}},
       {"names", &Inputs::names},
       {"subjects",
        &Inputs::subjects,
        "",
        {OfKernelShape(), {"count", count}, {"inputs", &PageSubject::inputs, "", input}}}}};
}

std::string MetricsJson(const Analysis& analysis, const Layout* unnormalized) {
  const tables::Record shape = MetricTableShape();
  JsonWriter json;
  json.Array(analysis.layout.tables, [&](const TableLayout& table) {
    if (!unnormalized || !IsIn(table, *unnormalized)) WriteObject(shape, json, table, analysis);
  });
  return json.Take();
}

std::string InputsJson(const Catalog& catalog, const Analysis& analysis,
                       std::span<const WantedMetric> metrics) {
  InputTracer tracer(catalog, analysis);
  Inputs inputs{.subjects = SubjectsOf(analysis)};
  for (const WantedMetric& metric : metrics) {
    inputs.metrics.push_back(
        {metric, tracer.Add(metric.name, metric.instance, metric.normalization)});
  }
  // The selection overlaps its kernels, so it is traced apart from them.
  const std::span<PageSubject> all = inputs.subjects;
  for (const std::span<PageSubject> subjects : {all.first(1), all.subspan(1)}) {
    if (subjects.empty()) continue;
    std::vector<std::span<const DispatchIndex>> sets;
    for (const PageSubject& each : subjects) sets.emplace_back(each.subject->dispatches);
    std::vector<std::vector<InputTrace>> traces = tracer.Trace(sets);
    for (size_t i = 0; i < traces.size(); ++i) subjects[i].inputs = std::move(traces[i]);
  }
  for (const InputTrace& input : all.front().inputs) inputs.names.push_back(input.name);
  return JsonOf(InputsShape(), inputs);
}

}  // namespace ridge::page
