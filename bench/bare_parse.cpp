// The yardstick for the importers: reads the CSV files of a folder on all cores, converts every
// cell that is a number, and keeps nothing.

#include <atomic>
#include <cstdio>
#include <filesystem>

#include <benchmark/benchmark.h>

#include "base/text.hpp"
#include "import/csv/csv_file.hpp"
#include "import/recording.hpp"

namespace ridge {
namespace {

size_t CountNumbers(CsvRows& rows) {
  size_t numbers = 0;
  while (const CsvRow* row = rows.Next()) {
    for (size_t i = 0; i < row->Size(); ++i) {
      const std::string_view cell = row->Raw(i);
      int64_t value = ParseDigits(cell);
      benchmark::DoNotOptimize(value);
      numbers += value >= 0 || ParseNumber(cell);
    }
  }
  return numbers;
}

size_t CountNumbers(const std::filesystem::path& path) {
  CsvFile file(path, {.anchors = {"Kernel_Name", "gpu_arch", "device"}});
  std::atomic<size_t> numbers = 0;
  file.ForEachBatch<char>([&](CsvRows& rows, char&) { numbers += CountNumbers(rows); },
                          [](auto) {});
  return numbers;
}

}  // namespace
}  // namespace ridge

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: bare_parse FOLDER\n", stderr);
    return 2;
  }
  try {
    size_t numbers = 0;
    for (const auto& entry : std::filesystem::directory_iterator(argv[1])) {
      if (!ridge::CsvStem(entry.path()).empty()) numbers += ridge::CountNumbers(entry.path());
    }
    std::printf("%zu numbers\n", numbers);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bare_parse: %s\n", error.what());
    return 1;
  }
}
