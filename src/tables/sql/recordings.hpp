#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "base/privacy.hpp"
#include "store/timeline/event_filter.hpp"
#include "tables/report.hpp"

namespace ridge::sql {

// How much of the workloads a statement needs. Each includes those before it.
enum class Depth : uint8_t {
  kTimes,
  kCounters,  // Of every launch.
  kMetrics,
};

struct RecordingsOptions {
  std::vector<std::pair<std::filesystem::path, Selection>> inputs;
  // Opens them all with the counters for some `-b` tokens. A long trace may come as totals.
  std::function<std::vector<ReportInput>(const std::vector<std::string>& tokens)> open;
  MetricOptions metrics;
  size_t top_count = kDefaultTopCount;
  Privacy privacy = Privacy::kShared;
};

// One workload's timeline, and the part of it that was selected.
struct SelectedEvents {
  std::shared_ptr<const timeline::Timeline> timeline;
  // Null if the launches are only on the timeline, and are numbered in its order.
  std::shared_ptr<const Workload> launches;
  std::unique_ptr<const EventFilter> filter;         // Null if there is no event.
  std::shared_ptr<const timeline::Summary> summary;  // Of all of it. Only if steps are wanted.
};

// The workloads of one statement. Nothing is opened or worked out before it is asked for, and a
// statement always asks for the same.
class Recordings {
 public:
  Recordings(const Catalog& catalog, RecordingsOptions options)
      : catalog_(catalog), options_(std::move(options)) {}

  [[nodiscard]] const Catalog& GetCatalog() const { return catalog_; }
  [[nodiscard]] const MetricOptions& Metrics() const { return options_.metrics; }
  [[nodiscard]] size_t Count() const { return options_.inputs.size(); }

  const Report& GetReport(Depth depth);
  const SelectedEvents& EventsOf(size_t workload, Depth depth, bool with_steps);
  // Those of all that has been opened.
  [[nodiscard]] std::vector<std::string> Notes() const;

 private:
  const std::vector<ReportInput>& Open(Depth depth);

  const Catalog& catalog_;
  RecordingsOptions options_;
  std::vector<ReportInput> opened_;
  std::optional<Report> report_;
  std::map<size_t, SelectedEvents> events_;
};

}  // namespace ridge::sql
