#include "server/grafana_rows.hpp"

#include "base/json_writer.hpp"
#include "view/grafana/source.hpp"

namespace ridge {
namespace {

// The pickers of GPUs and kernels send "all" for no filter.
Query WithoutAll(const Query& given) {
  Query query;
  for (const std::string& name : given.Names()) {
    const bool takes_all = name.ends_with("gpu") || name.ends_with("kernel_id");
    for (const std::string& value : given.All(name)) {
      if (!takes_all || value != "all") query.Add(name, value);
    }
  }
  return query;
}

void WriteCell(const Cell& cell, JsonWriter& json) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return json.Value(*text);
  if (const auto* integer = std::get_if<int64_t>(&cell.value)) return json.Value(*integer);
  const auto* number = std::get_if<double>(&cell.value);
  json.Value(number ? *number : kUnknown);
}

std::string RowsJson(const Table& table) {
  std::vector<std::string> names;
  std::ranges::transform(table.headings, std::back_inserter(names), grafana::FieldName);
  JsonWriter json;
  json.Objects(table.rows, [&](const Row& row) {
    for (size_t i = 0; i < names.size(); ++i) {
      WriteCell(i < row.size() ? row[i] : Cell(), json.Key(names[i]));
    }
  });
  return json.Take();
}

}  // namespace

void AddRowsRoute(Router& router, std::string_view name, const std::vector<std::string>& more,
                  const RowMaker& make) {
  router.Add(Format("{}{}", grafana::kRoutePrefix, name), ReportParameters(more),
             [make](const Query& query) { return Response{RowsJson(make(WithoutAll(query)))}; });
}

void AddRow(const tables::Relation& relation, const tables::Scope& scope, Table& table) {
  Row& row = table.rows.emplace_back();
  for (const tables::Column& column : relation.Columns()) {
    column.Read(scope, [&](const tables::Value& value) {
      Cell& cell = row.emplace_back();
      if (const auto* text = std::get_if<std::string_view>(&value)) cell = TextCell(*text);
      if (const auto* integer = std::get_if<int64_t>(&value)) cell = IntegerCell(*integer);
      if (const auto* number = std::get_if<double>(&value)) cell = NumberCell(*number);
    });
  }
}

std::shared_ptr<const Report> BlockReport(Library& library, const Query& query, int block,
                                          std::optional<size_t> top_count) {
  ReportQuery report = ParseReportQuery(query);
  report.options.block_tokens = {std::to_string(block)};
  report.top_count = top_count.value_or(report.top_count);
  return library.ReportFor(report);
}

std::string VendorMismatch(const Query& query, const Device& device) {
  const std::optional<std::string> vendor = query.Text("vendor");
  if (!vendor || *vendor == device.Vendor() || device.Vendor().empty()) return "";
  if (device.api == GpuApi::kVulkan) return "A Vulkan workload has only its top stats here.";
  return Format("Open the {} dashboard for this workload's blocks.", Title(device.maker));
}

}  // namespace ridge
