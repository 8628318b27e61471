// Fuzzes the importer of whichever format the folder $RIDGE_FUZZ_SAMPLE is in. An input is that
// folder's files in the order of their names, with a line "%%" between them.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "base/error.hpp"
#include "import/import.hpp"
#include "support/paths.hpp"
#include "support/workload_faults.hpp"

namespace ridge {
namespace {

constexpr std::string_view kBetweenFiles = "\n%%\n";

[[noreturn]] void Fail(const std::string& message) {
  std::fprintf(stderr, "%s\n", message.c_str());
  std::abort();
}

std::vector<std::string> SampleFileNames() {
  const char* sample = std::getenv("RIDGE_FUZZ_SAMPLE");
  if (!sample) Fail("RIDGE_FUZZ_SAMPLE is not set; use fuzz/run");
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(sample)) {
    if (entry.is_regular_file()) names.push_back(entry.path().filename());
  }
  std::ranges::sort(names);
  return names;
}

void Import(std::string_view input) {
  static const std::vector<std::string> kNames = SampleFileNames();
  static const test::TempFolder kFolder;
  for (const std::string& name : kNames) {
    const size_t end = std::min(input.find(kBetweenFiles), input.size());
    kFolder.Write(name, input.substr(0, end));
    input.remove_prefix(std::min(end + kBetweenFiles.size(), input.size()));
  }
  try {
    const std::string fault = test::FirstFault(ImportWorkload(kFolder.Path()));
    if (!fault.empty()) Fail(fault);
  } catch (const Error&) {
    // A refusal is a right answer. Any other exception is not.
  }
}

}  // namespace
}  // namespace ridge

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ridge::Import({reinterpret_cast<const char*>(data), size});
  return 0;
}
