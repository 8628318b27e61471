#include "import/recording.hpp"

#include <algorithm>
#include <cstring>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/traces/trace_builder.hpp"

namespace ridge {

std::shared_ptr<const timeline::Timeline> ReadOtherTraces(std::span<const Recording> recordings,
                                                          std::span<const int32_t> ranks,
                                                          Privacy privacy) {
  if (!std::ranges::all_of(recordings, [](auto& one) { return bool(one.add_to_trace); })) return {};
  TraceBuilder builder(privacy);
  for (size_t i = 0; i < recordings.size(); ++i) {
    builder.LearnHosts(recordings[i].path);
    recordings[i].add_to_trace(builder, ranks.empty() ? std::nullopt : std::optional(ranks[i]));
  }
  if (builder.IsEmpty() || (builder.GetFacts().has_counters && !builder.HasKernels())) return {};
  return std::move(builder).Finish();
}

void AttachOtherTraces(std::span<const Recording> recordings, std::span<const int32_t> ranks,
                       Privacy privacy, Workload& workload) {
  if (!workload.passes.empty()) return;
  try {
    workload.timeline = ReadOtherTraces(recordings, ranks, privacy);
  } catch (const Error& error) {
    workload.notes.push_back({"no_timeline", Format("There is no timeline: {}.", error.what())});
  }
  if (workload.timeline && workload.timeline->GetFacts().has_counters) workload.timeline = nullptr;
  if (!workload.timeline) return;
  for (const auto& [code, message] : workload.timeline->GetTables().Notes()) {
    workload.notes.push_back({code, message});
  }
}

void RefuseSeveralRuns(const std::filesystem::path& path,
                       std::span<const std::filesystem::path> choices) {
  constexpr size_t kMostListed = 20;
  std::string list;
  for (const auto& choice : choices.first(std::min(choices.size(), kMostListed)))
    list += "\n  " + choice.string();
  if (choices.size() > kMostListed) list += Format("\n  and {} more", choices.size() - kMostListed);
  throw Error(
      "{} holds {} different runs, which Ridge does not join. Pick one with -p, or give each its "
      "own -p to compare them:{}",
      path.string(), choices.size(), list);
}

std::string CsvStem(const std::filesystem::path& file) {
  const std::filesystem::path plain = file.extension() == ".gz" ? file.stem() : file;
  return EqualsIgnoringCase(plain.extension().string(), ".csv") ? plain.stem().string() : "";
}

bool NaturalLess(const std::filesystem::path& a, const std::filesystem::path& b) {
  return strverscmp(a.c_str(), b.c_str()) < 0;
}

}  // namespace ridge
