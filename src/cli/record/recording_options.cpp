#include "cli/record/recording_options.hpp"

#include "base/error.hpp"
#include "base/text.hpp"

namespace ridge {
namespace fs = std::filesystem;

std::optional<double> Seconds(std::string_view option, std::string_view text) {
  if (text.empty()) return std::nullopt;
  const double per_second = text.ends_with("ms") ? 1e3 : text.ends_with("us") ? 1e6 : 1;
  const std::optional<double> number =
      ParseNumber(text.substr(0, text.size() - (per_second > 1 ? 2 : text.ends_with('s'))));
  if (!(number >= 0)) throw UsageError("{} takes seconds, as in 2 or 0.5, not '{}'", option, text);
  return *number / per_second;
}

std::vector<int32_t> Ids(std::string_view option, const std::vector<std::string>& tokens) {
  std::vector<int32_t> ids;
  for (const std::string& token : tokens) {
    const std::optional<int64_t> number = ParseInteger(token);
    if (!(number >= 0 && number <= INT32_MAX)) {
      throw UsageError("{} takes numbers from 0, not '{}'", option, token);
    }
    ids.push_back(static_cast<int32_t>(*number));
  }
  return ids;
}

void CheckWorkloadName(const std::string& name) {
  if (name.find('/') != std::string::npos || name.starts_with('.')) {
    throw UsageError("-n takes a plain name; give a path with --output-directory");
  }
}

Place ChoosePlace(const std::string& name, const std::string& pattern, const fs::path& program,
                  const std::string& gpu_model, collect::Destination::IfPresent if_present) {
  constexpr JobRank kOnlyProcess{.rank = 0, .size = 1};
  const std::optional<JobRank> rank = RankFromEnvironment();
  Place place{.name = name.empty() ? program.filename().string() : name,
              .rank = rank.value_or(kOnlyProcess)};
  const bool is_alone = place.rank.size == 1;
  if (!pattern.empty()) {
    if (!is_alone && pattern.find("%hostname%") != std::string::npos) place.rank.size = 0;
    if (pattern.find("%rank%") != std::string::npos) place.rank = kOnlyProcess;
    place.folder = collect::ExpandPlaceholders(pattern, gpu_model, rank);
    return place;
  }
  const auto folder = [&] { return fs::path("workloads") / place.name / gpu_model; };
  place.has_made_up_name =
      name.empty() && if_present == collect::Destination::IfPresent::kRefuse && is_alone;
  for (int number = 2; place.has_made_up_name && fs::exists(folder()); ++number) {
    place.name = Format("{}-{}", program.filename().string(), number);
  }
  place.folder = folder();
  return place;
}

}  // namespace ridge
