// Any bytes are refused with an Error, or give code that every view can show.

#include <cstdint>
#include <cstdlib>

#include "base/error.hpp"
#include "isa/binary/disassemble.hpp"
#include "isa/binary/embedded_code.hpp"
#include "isa/samples.hpp"
#include "metrics/catalog_files.hpp"
#include "tables/results/code.hpp"
#include "view/files/json_report.hpp"
#include "view/text/code/code_text.hpp"

namespace ridge {
namespace {

void SampleEverywhere(isa::Inspection& inspection) {
  std::vector<isa::Sample> samples;
  for (isa::InstructionIndex i = 0; i < inspection.steps.size(); ++i)
    samples.push_back({i, "waitcnt", 7});
  isa::AddSamples(samples, inspection);
  uint64_t cost = 0;
  for (const auto& [index, own] : inspection.samples) cost += own.Cost();
  if (cost != inspection.sample_count) std::abort();
}

void Show(std::string_view bytes) {
  static const Catalog kCatalog = LoadCatalog();
  for (const std::string& image : isa::EmbeddedCodeObjects(bytes)) isa::HasSourceLines(image);
  const auto module = std::make_shared<isa::Module>(isa::ReadModule(std::string(bytes), "input"));
  CodeReport report;
  for (const isa::Function& function : module->functions)
    report.functions.push_back({module, &function});
  InspectFunctions(kCatalog, report);
  for (FunctionReport& function : report.functions) SampleEverywhere(function.inspection);
  JsonOf(tables::CodeShape(), tables::CodeDocument{&report, true, nullptr, &report});
  CodeSummaryText(report, {});
  CodeDetailText(report, {});
  CodeFindingsText(report);
}

}  // namespace
}  // namespace ridge

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    ridge::Show({reinterpret_cast<const char*>(data), size});
  } catch (const ridge::Error&) {
    return 0;
  }
  return 0;
}
