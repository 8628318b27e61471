// A recorded workload of format version 1, with each file cut at every length and changed at every
// byte. Whatever is still read must be what the whole workload holds, and the loss must be noted.
#include <map>
#include <set>

#include <gmock/gmock.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "import/import.hpp"
#include "store/workload/faults.hpp"
#include "support/paths.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;

// Every measurement, as what it is of, when its launch began, and its value.
using Measurements = std::set<std::tuple<std::string, int64_t, double>>;

Measurements MeasurementsOf(const Workload& workload) {
  Measurements all;
  for (const Dispatch& dispatch : workload.dispatches) {
    if (dispatch.duration_from_class || std::isnan(dispatch.duration_ns)) continue;
    all.emplace(workload.kernels[dispatch.kernel].name, dispatch.start_ns,
                dispatch.end_ns - dispatch.start_ns);
  }
  for (const Pass& pass : workload.passes) {
    for (const CounterColumn& column : pass.counters) {
      for (size_t row = 0; row < column.values.size(); ++row) {
        if (std::isnan(column.values[row])) continue;
        all.emplace(column.name, workload.dispatches[pass.dispatches[row]].start_ns,
                    column.values[row]);
      }
    }
  }
  return all;
}

class DamagedFile : public testing::TestWithParam<const char*> {
 protected:
  DamagedFile() {
    fs::copy(SourcePath("examples/workloads/fma"), folder_.Path(), fs::copy_options::recursive);
    original_ = ReadSmallFile(folder_.Path() / GetParam());
    whole_ = MeasurementsOf(ImportWorkload(folder_.Path()));
  }

  testing::AssertionResult IsReadRightly(std::string_view contents) {
    // Emptying a file makes some file systems write it to disk at once.
    fs::remove(folder_.Path() / GetParam());
    folder_.Write(GetParam(), contents);
    try {
      const Workload workload = ImportWorkload(folder_.Path());
      const Measurements read = MeasurementsOf(workload);
      if (!FirstFault(workload).empty()) return testing::AssertionFailure() << FirstFault(workload);
      if (!std::ranges::includes(whole_, read)) return testing::AssertionFailure() << "wrong value";
      return testing::AssertionResult(read == whole_ || !workload.notes.empty()) << "silent loss";
    } catch (const Error& error) {
      return testing::AssertionResult(
                 testing::Value(error.what(), testing::HasSubstr("ridge-test")))
             << "the error names no file: " << error.what();
    }
  }

  TempFolder folder_;
  std::string original_;
  Measurements whole_;
};

TEST_P(DamagedFile, CutAtEveryLength) {
  ASSERT_GT(whole_.size(), 100);
  for (size_t length = 0; length < original_.size(); ++length) {
    ASSERT_TRUE(IsReadRightly(original_.substr(0, length))) << "at " << length;
  }
}

TEST_P(DamagedFile, ChangedAtEveryByte) {
  for (size_t at = 0; at < original_.size(); ++at) {
    std::string changed = original_;
    changed[at] = static_cast<char>(changed[at] ^ (1 << at % 8));
    ASSERT_TRUE(IsReadRightly(changed)) << "at " << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Recorded, DamagedFile,
                         testing::Values("ridge-workload.json", "rank-0/run-0/run.rec",
                                         "rank-0/run-0/process-0.rec"));

}  // namespace
}  // namespace ridge::test
