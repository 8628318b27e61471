#include "import/traces/torch_header.hpp"

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"

namespace ridge {
namespace {

// HIP gives only the first two parts of the chip's number.
std::string AmdArchOf(std::string_view name, int64_t major, int64_t minor, int64_t compute_units) {
  if (major != 9) return "";
  if (minor == 5) return "gfx950";
  if (minor == 4) return "gfx942";  // gfx940 and gfx941 were never sold.
  if (name.find("MI2") != name.npos || compute_units == 104 || compute_units == 110)
    return "gfx90a";
  return compute_units == 120 ? "gfx908" : "";
}

void ReadClues(std::string_view text, JobClues& clues) {
  static const RE2 kInfo(R"re((?s)"distributedInfo"\s*:\s*\{(.*?)(?:"traceEvents"|$))re",
                         RE2::Latin1);
  static const RE2 kRank(R"("rank"\s*:\s*(\d{1,9})\D)", RE2::Latin1);
  static const RE2 kSize(R"("world_size"\s*:\s*(\d{1,9})\D)", RE2::Latin1);
  static const RE2 kPid(
      R"re("cat"\s*:\s*"(?:cpu_op|user_annotation|cuda_runtime|python_function)")re"
      R"([^{}]*"pid"\s*:\s*(\d{1,9})\D)",
      RE2::Latin1);
  static const RE2 kWork(R"re("cat"\s*:\s*"(?:[Kk]ernel|gpu_memcpy|gpu_memset)")re", RE2::Latin1);
  int32_t number = 0;
  if (std::string info; !clues.rank && RE2::PartialMatch(text, kInfo, &info)) {
    if (RE2::PartialMatch(info, kRank, &number)) clues.rank = number;
    if (RE2::PartialMatch(info, kSize, &number)) clues.rank_count = number;
  }
  if (!clues.pid && RE2::PartialMatch(text, kPid, &number)) clues.pid = number;
  clues.is_of_torch =
      clues.is_of_torch || clues.pid || clues.rank || text.find(R"("schemaVersion")") != text.npos;
  clues.has_gpu_work = clues.has_gpu_work || RE2::PartialMatch(text, kWork);
}

}  // namespace

record::Device TorchDeviceOf(const ChromeItem& item) {
  const auto number = [&](std::string_view key) {
    return ParseInteger(item.Text(key)).value_or(0);
  };
  const std::string_view name = item.Text("name");
  const int64_t major = number("computeMajor");
  const int64_t minor = number("computeMinor");
  record::Device device{static_cast<int32_t>(number("id"))};
  device.model = WithoutBrand(name.ends_with(" VF") ? name.substr(0, name.size() - 3) : name);
  if (name.starts_with("AMD") || name.starts_with("Radeon") || number("warpSize") == 64) {
    device.vendor = "amd";
    device.arch = AmdArchOf(name, major, minor, number("numSms"));
  } else if (major > 0) {
    device.vendor = "nvidia";
    device.arch = Format("sm_{}{}", major, minor);
  }
  if (number("numSms") > 0)
    device.properties.push_back({"cu_per_gpu", std::to_string(number("numSms"))});
  return device;
}

JobClues TorchJobClues(const std::filesystem::path& path, Search search) {
  constexpr size_t kBlockBytes = size_t{64} << 10;
  constexpr size_t kOverlapBytes = size_t{4} << 10;
  JobClues clues{.has_gpu_work = false};
  InputFile file(path);
  std::string text;
  bool has_more = true;
  while (has_more && !(clues.rank && clues.has_gpu_work)) {
    text.erase(0, text.size() - std::min(text.size(), kOverlapBytes));
    const size_t kept = text.size();
    text.resize(kept + kBlockBytes);
    text.resize(kept + file.Read(&text[kept], kBlockBytes));
    ReadClues(text, clues);
    has_more = text.size() == kept + kBlockBytes;
    if (search == Search::kHead) break;
  }
  // What was not searched, or is lost, may have had some.
  clues.has_gpu_work =
      clues.has_gpu_work || has_more || file.CutOff() || !Trim(text).ends_with('}');
  return clues;
}

}  // namespace ridge
