#include "analysis/program/summary.hpp"
#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

std::optional<std::string_view> IfKnown(std::string_view name) { return If(!name.empty(), name); }

Shape<Device> DeviceKindShape() {
  return {{"vendor", [](const Device& gpu) { return IfKnown(gpu.Vendor()); },
           "Whose metrics apply: vulkan through that API, and else the maker."},
          {"maker", [](const Device& gpu) { return IfKnown(Name(gpu.maker)); }, "The GPU's maker."},
          {"api", [](const Device& gpu) { return IfKnown(Name(gpu.api)); },
           "What the program used it through: rocm, cuda or vulkan."}};
}

Shape<Device> DeviceShape() {
  const auto units = [](const Device& gpu) { return gpu.Fact("cu_per_gpu").value_or(kUnknown); };
  return {DeviceKindShape(),
          {"arch", &Device::arch, "Its architecture."},
          {"model", &Device::model, "Its model."},
          {"compute_units", units, "Its CUs or SMs."}};
}

auto SystemInfoOf(const Analysis& analysis) {
  std::vector<std::pair<std::string_view, std::variant<double, std::string_view>>> info;
  for (const auto& [name, text] : analysis.device.properties) {
    if (const std::optional<double> fact = analysis.device.Fact(name)) {
      info.emplace_back(name, *fact);
    } else if (!text.empty()) {
      info.emplace_back(name, text);
    }
  }
  return If(!analysis.kernels.empty() || !analysis.device.properties.empty(), std::move(info));
}

Shape<Device> DeviceColumns() {
  return {DeviceKindShape(),
          {"arch", IfAny(&Device::arch), "Its architecture."},
          {"model", IfAny(&Device::model), "Its model."},
          {"properties",
           &Device::properties,
           "",
           {{"name", &Property::name, "A property of the GPU or its machine."},
            {"value", IfAny(&Property::value), "Its value, as text."}}}};
}

// What has metrics: the whole selection, and each kernel.
struct Measured {
  const Subject* subject;
  std::optional<size_t> kernel_row;
};

Stream<Measured> MeasuredIn(const Analysis& analysis) {
  return {[&](const auto& take) {
    take({&analysis});
    for (const KernelAnalysis& kernel : analysis.kernels) take({&kernel, kernel.row});
  }};
}

Shape<Analysis> WorkloadShape() {
  const auto device = [](const Analysis& own) {
    return own.kernels.empty() ? nullptr : &own.device;
  };
  const auto index = [](const Analysis& own, const Report& report) {
    return &own - report.workloads.data();
  };
  return Shape<Analysis>{
      {"name", &Analysis::name, "The workload's name, unique in the report."},
      {"device", device, "Absent if no kernel ran.", DeviceShape()},
      {"system_info", SystemInfoOf, "The properties of the GPU and its machine."},
      {"dispatch_count", [](const Analysis& own) { return own.timing.count; },
       "The selected launches."},
      {"kernels", &Analysis::kernels, "All selected kernels, longest first.", KernelShape()},
      {"groups", [](const Analysis& own) { return own.grouped_by ? &own.groups : nullptr; },
       "With --by, longest first.", GroupShape()},
      DispatchesShape(),
      SpreadOfTimesShape(),
      {"timeline", &Analysis::wall_time, "Where the wall time went.", TimelineShape()},
      MetricsShape(),
      {"roofline", &Analysis::roofline, "Present with block 4.", RooflineShape()},
      {"findings", &Analysis::findings, "Greatest gain first; with block 91.", FindingShape()},
      {"pc_sampling", &Analysis::pc_profiles, "For each kernel with samples.", PcProfileShape()},
      {"notes", &Analysis::notes, "Data set aside, and facts corrected.", NoteShape()}}
      .WithColumns(
          {{"workload_id", index, "The workload, from 0 in the order of -p."},
           {"gpu", &Analysis::device, "", DeviceColumns()},
           {"measured",
            MeasuredIn,
            "",
            {{"kernel_id", &Measured::kernel_row, "The kernel; empty for the whole selection."},
             {&Measured::subject, MetricsShape()}}}});
}

}  // namespace

Shape<Report> ReportShape() {
  return {{"schema", [](const Report&) { return kSchemaVersion; }, "The version of this layout."},
          {"normalization", &Report::normalization, "What counts are divided by."},
          {"workloads", &Report::workloads, "In the order of -p.", WorkloadShape()},
          {"comparisons", &Report::comparisons, "One for each workload after the first.",
           ComparisonShape()}};
}

}  // namespace ridge::tables
