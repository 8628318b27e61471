#include "collect/job/workload_ceilings.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/subprocess.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "store/native/inventory.hpp"
#include "store/native/layout.hpp"
#include "store/native/record_conversion.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

bool IsCeiling(std::string_view property) { return property.starts_with("roof_"); }

void CheckSameKind(const roof::GpuFacts& measured, const Device& used) {
  const std::string* product = used.Find("product_name");
  // HIP and the kernel driver have different names for an AMD product.
  const bool is_same = used.api == GpuApi::kRocm ? used.arch == measured.arch
                                                 : product && *product == measured.product;
  if (is_same && used.Fact("cu_per_gpu") == measured.compute_units) return;
  throw Error("the ceilings of one {} do not hold for GPU {} of the program ({})", measured.product,
              used.id, product ? *product : used.model);
}

// The file is replaced whole, so that a failure cannot damage what it had.
void AddToRunFile(const fs::path& file, const record::Run& addition) {
  std::error_code absent;  // Reading it reports that.
  const uintmax_t bytes_before = fs::file_size(file, absent);
  Publish(file, IfExists::kReplace, [&](const fs::path& fresh) {
    record::ChunkWriter writer(fresh);
    const record::FileEnd end =
        record::ReadChunks(file, [&](std::string_view chunk) { writer.Append(chunk); });
    if (end != record::FileEnd::kWhole) throw Error("{} is corrupt", file.string());
    writer.Append(record::Encode(addition));
  });
  native::UpdateInventory(file, bytes_before);
}

}  // namespace

roof::Ceilings FindCeilingsApart(const roof::Request& request) {
  return record::Decode<roof::Ceilings>(
      RunInCopy("the benchmark", [&] { return record::Encode(roof::FindCeilings(request)); }));
}

bool HasCeilings(const native::RecordedRun& first_run) {
  return std::ranges::any_of(first_run.run.properties, IsCeiling, &record::Property::name);
}

int GpuOf(const native::RecordedRun& first_run) {
  for (const record::ProcessLog& log : first_run.processes) {
    if (!log.devices.empty()) return log.devices.front().id;
  }
  return 0;
}

void StoreCeilings(const roof::Ceilings& measured, const native::RecordedRun& first_run,
                   const fs::path& rank_folder) {
  for (const record::ProcessLog& log : first_run.processes) {
    for (const record::Device& used : log.devices) {
      CheckSameKind(measured.gpu, native::FromRecord(used));
    }
  }
  record::Run addition;
  for (const auto& [name, value] : DeviceWithCeilings(measured, 0).properties) {
    if (IsCeiling(name)) addition.properties.push_back({name, value});
  }
  const std::vector<fs::path> runs = native::RunFolders(rank_folder);
  AddToRunFile(runs.front() / native::kRunFile, addition);
  // The totals have a copy of the properties. Readers do without them.
  fs::remove(runs.back() / native::kTotalsFile);
}

Device DeviceWithCeilings(const roof::Ceilings& measured, int id) {
  Device device = Device::OfVendor(measured.gpu.vendor);
  device.id = id;
  device.arch = measured.gpu.arch;
  device.Set("product_name", measured.gpu.product);
  device.SetFact("cu_per_gpu", measured.gpu.compute_units);
  for (const roof::Ceiling& ceiling : measured.ceilings) {
    if (ceiling.problem.empty()) device.Set(ceiling.property, Format("{:.1f}", ceiling.value));
  }
  return device;
}

}  // namespace ridge::collect
