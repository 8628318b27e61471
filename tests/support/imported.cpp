#include "support/imported.hpp"

#include <cmath>

#include "base/file.hpp"
#include "select/kernel_name.hpp"

namespace ridge::test {
namespace fs = std::filesystem;

std::vector<double> Durations(const Workload& workload) {
  std::vector<double> durations;
  for (const Dispatch& dispatch : workload.dispatches)
    durations.push_back(std::isnan(dispatch.duration_ns) ? kNone : dispatch.duration_ns);
  return durations;
}

std::vector<double> Values(const Workload& workload, std::string_view counter) {
  std::vector<double> values(workload.dispatches.size(), kNone);
  for (const Pass& pass : workload.passes) {
    const CounterColumn* column = pass.Find(counter);
    for (size_t row = 0; column && row < pass.dispatches.size(); ++row) {
      double& value = values.at(pass.dispatches[row]);
      if (value == kNone && !std::isnan(column->values.at(row))) value = column->values[row];
    }
  }
  return values;
}

std::vector<int64_t> Ids(const Workload& workload) {
  std::vector<int64_t> ids;
  for (const Dispatch& dispatch : workload.dispatches) ids.push_back(dispatch.id);
  return ids;
}

std::vector<std::string> ShortNames(const Workload& workload) {
  std::vector<std::string> names;
  for (const Dispatch& dispatch : workload.dispatches)
    names.push_back(ShortKernelName(workload.kernels.at(dispatch.kernel).name));
  return names;
}

std::string Notes(const Workload& workload, std::string_view code) {
  std::string text;
  for (const Note& note : workload.notes) {
    if (code.empty() || note.code == code) text += note.message + "\n";
  }
  return text;
}

Sample::Sample(std::string_view fixture) {
  fs::copy(SourcePath("tests/fixtures") / fixture, Path(), fs::copy_options::recursive);
}

std::string Sample::Read(std::string_view file) const { return ReadSmallFile(Path() / file); }

void Sample::Replace(std::string_view file, std::string_view from, std::string_view to) const {
  std::string text = Read(file);
  Write(file, text.replace(text.find(from), from.size(), to));
}

void Sample::CutOff(std::string_view file, size_t bytes) const {
  fs::resize_file(Path() / file, fs::file_size(Path() / file) - bytes);
}

void Sample::Remove(std::string_view file) const { fs::remove(Path() / file); }

}  // namespace ridge::test
