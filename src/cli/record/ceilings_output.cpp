#include "cli/record/ceilings_output.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/json_writer.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "store/workload/ceilings.hpp"
#include "store/workload/workload.hpp"
#include "view/text/format/table_text.hpp"

namespace ridge {
namespace {

struct Line {
  const CeilingKind& kind;
  const roof::Ceiling& ceiling;
};

std::vector<Line> InReportOrder(const roof::Ceilings& result) {
  std::vector<Line> lines;
  for (const CeilingKind& kind : kCeilingKinds) {
    const auto found = std::ranges::find(result.ceilings, kind.property, &roof::Ceiling::property);
    if (found != result.ceilings.end()) lines.push_back({kind, *found});
  }
  return lines;
}

double KnownOrNan(double value) { return value > 0 ? value : kUnknown; }

std::string Heading(int device, const roof::Ceilings& result) {
  const roof::GpuFacts& gpu = result.gpu;
  std::vector<std::string> facts = {
      gpu.arch, Format("{} {} at {} MHz", gpu.compute_units, gpu.vendor == "amd" ? "CUs" : "SMs",
                       gpu.clock_mhz)};
  if (!gpu.partition.empty()) facts.push_back(gpu.partition);
  if (gpu.power_limit_w > 0) facts.push_back(Format("{} W", gpu.power_limit_w));
  facts.push_back(Format("driver {}", gpu.driver));
  return Printable(Format("GPU {}: {} ({}){}", device, gpu.product, Join(facts, ", "),
                          result.from_cache ? ", from the cache" : ""));
}

void WriteGpu(int device, const roof::GpuFacts& gpu, JsonWriter& json) {
  json.Member("id", device);
  json.Member("vendor", gpu.vendor);
  json.Member("arch", gpu.arch);
  json.Member("product", gpu.product);
  json.Member("compute_units", gpu.compute_units);
  json.Member("clock_mhz", gpu.clock_mhz);
  if (!gpu.partition.empty()) json.Member("partition", gpu.partition);
  if (gpu.power_limit_w > 0) json.Member("power_limit_w", gpu.power_limit_w);
  json.Member("driver", gpu.driver);
}

void WriteCeiling(const Line& line, JsonWriter& json) {
  json.Member("name", line.kind.Name());
  if (line.ceiling.problem.empty()) {
    json.Member("value", line.ceiling.value);
  } else {
    json.Member("problem", line.ceiling.problem);
  }
  json.Member("unit", line.kind.unit);
  if (line.ceiling.theoretical > 0) json.Member("theoretical", line.ceiling.theoretical);
  json.Member("method", line.ceiling.method);
}

}  // namespace

std::string CeilingsText(int device, const roof::Ceilings& result) {
  Table table{.headings = {"Ceiling", "Measured", "Theory", "Unit", "% of theory", "Method"}};
  std::string left_out;
  for (const auto& [kind, ceiling] : InReportOrder(result)) {
    if (!ceiling.problem.empty()) {
      left_out += Format("{} is left out: {}.\n", kind.label, Printable(ceiling.problem));
      continue;
    }
    const double theory = KnownOrNan(ceiling.theoretical);
    table.rows.push_back({TextCell(kind.label), NumberCell(ceiling.value), NumberCell(theory),
                          TextCell(kind.unit), NumberCell(100 * ceiling.value / theory),
                          TextCell(ceiling.method)});
  }
  const TextStyle style{.decimals = 0, .with_colour = OutputTakesColour()};
  return Format("{}\n\n{}{}{}", Bold(Heading(device, result), style), TableText(table, style),
                left_out.empty() ? "" : "\n", left_out);
}

std::string CeilingsJson(int device, const roof::Ceilings& result) {
  JsonWriter json;
  json.Object([&] {
    json.Member("schema", 1);
    json.Key("device").Object([&] { WriteGpu(device, result.gpu, json); });
    json.Member("cached", result.from_cache);
    json.Key("ceilings").Objects(InReportOrder(result), [&](const Line& line) {
      WriteCeiling(line, json);
    });
  });
  return json.Take();
}

}  // namespace ridge
