#include "import/ncu/ncu_results.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "import/ncu/ncu_metrics.hpp"

namespace ridge {
namespace {

// The product of "(32, 32, 1)".
double Extent(std::string_view text) {
  if (!text.starts_with('(') || !text.ends_with(')')) return kUnknown;
  double product = 1;
  for (const std::string_view size : Split(text.substr(1, text.size() - 2), ','))
    product *= ParseNumber(size).value_or(kUnknown);
  return product;
}

}  // namespace

double NcuResult::Metric(std::string_view name) const {
  const auto found =
      std::ranges::find(metrics, name, [](const auto& metric) { return metric.first; });
  return found == metrics.end() ? kUnknown : found->second;
}

NcuResults::NcuResults(CsvFile& file)
    : id_(file.Header().Find({"id"})),
      process_(file.Header().Find({"processid"})),
      kernel_(file.Header().Find({"kernelname"})),
      block_(file.Header().Find({"blocksize"})),
      grid_(file.Header().Find({"gridsize"})),
      device_(file.Header().Find({"device"})),
      stream_(file.Header().Find({"stream"})),
      capability_(file.Header().Find({"cc"})) {
  if (id_ == kNoColumn) {
    throw Error(
        "{} is a summary of ncu's, without single launches; export it again without "
        "--print-summary",
        file.Path().string());
  }
  if (file.Header().Has("metricname")) {
    ReadDetailsPage(file);
  } else {
    ReadRawPage(file);
  }
}

NcuResult* NcuResults::ResultOf(const CsvRow& row) {
  const std::optional<int64_t> id = row.Integer(id_);
  if (!id || row.Bare(kernel_).empty()) {
    // ncu's own messages may come between rows or after them.
    if (!row.Raw(0).starts_with("==")) row.Flag(Flaw::kMalformedRow);
    return nullptr;
  }
  const int64_t process = row.Integer(process_).value_or(0);
  const auto [entry, is_new] = results_.try_emplace({process, *id});
  NcuResult& result = entry->second;
  if (!(result.compute_capability > 0))
    result.compute_capability = row.NumberIfAny(capability_).value_or(kUnknown);
  if (!is_new) return &result;
  const std::optional<int64_t> gpu = row.Integer(device_);
  const double block_size = Extent(row.Bare(block_));
  result.launch = {.kernel = row.Text(kernel_),
                   .shape = {Extent(row.Bare(grid_)) * block_size, block_size},
                   .id = *id,
                   .process_id = process,
                   .stream = row.Integer(stream_).value_or(-1),
                   .gpu_id = static_cast<int32_t>(gpu.value_or(0))};
  if (!gpu) result.device_name = row.Text(device_);
  return &result;
}

void NcuResults::AddMetric(NcuResult& result, const std::string& name, double scale,
                           const CsvRow& row, size_t column) {
  const std::string_view cell = row.Bare(column);
  if (name == "device__attribute_display_name") result.device_name = row.Text(column);
  // Counters have a suffix such as ".sum". Other metrics are settings, and many of those are text.
  const bool is_counter =
      name.find('.') != std::string::npos && name.find(':') == std::string::npos;
  const bool is_absent = EqualsIgnoringCase(cell, "n/a") || cell == "no data" || cell == "nan";
  if (!is_counter && !row.NumberIfAny(column)) return;
  result.metrics.emplace_back(*names_.insert(name).first,
                              is_absent ? kUnknown : row.Number(column) * scale);
}

void NcuResults::ReadDetailsPage(CsvFile& file) {
  const size_t name = file.Header().Find({"metricname"});
  const size_t unit = file.Header().Find({"metricunit"});
  const size_t value = file.Header().Find({"metricvalue"});
  if (unit == kNoColumn || value == kNoColumn)
    throw Error("{} lacks the column Metric Unit or Metric Value", file.Path().string());
  file.ForEachRow([&](const CsvRow& row) {
    if (row.Size() <= value && row.Integer(id_)) return row.Flag(Flaw::kMalformedRow);
    NcuResult* result = ResultOf(row);
    const std::string metric = NcuMetricName(row.Bare(name), row.Bare(unit));
    if (result && !metric.empty())
      AddMetric(*result, metric, NcuUnitScale(row.Bare(unit)), row, value);
  });
}

// The row below the header holds the units.
void NcuResults::ReadRawPage(CsvFile& file) {
  std::vector<std::string> metrics;
  for (const std::string& name : file.Header().Names()) {
    metrics.push_back(name.find("__") == std::string::npos ? "" : NcuMetricName(name, ""));
  }
  std::vector<double> scales;
  file.ForEachRow([&](const CsvRow& row) {
    if (row.Bare(id_).empty()) {
      scales.clear();
      for (size_t i = 0; i < metrics.size(); ++i) scales.push_back(NcuUnitScale(row.Bare(i)));
      return;
    }
    if (row.Size() < metrics.size() && row.Integer(id_)) return row.Flag(Flaw::kMalformedRow);
    NcuResult* result = ResultOf(row);
    if (!result) return;
    if (scales.empty())
      throw Error("{} lacks the row of units below its header; export it from ncu again",
                  file.Path().string());
    if (!result->metrics.empty()) return row.Flag(Flaw::kDuplicateRow);
    for (size_t i = 0; i < metrics.size(); ++i) {
      if (!metrics[i].empty()) AddMetric(*result, metrics[i], scales[i], row, i);
    }
  });
}

}  // namespace ridge
