#include "cli/report/page_options.hpp"

#include "base/text.hpp"
#include "server/folder_source.hpp"
#include "server/library.hpp"

namespace ridge {
namespace {

int ParsePort(const std::string& text) {
  const std::optional<int64_t> port = ParseInteger(text);
  if (port >= 0 && port <= UINT16_MAX) return static_cast<int>(*port);
  throw UsageError("--gui takes a port from 0 to {}, not '{}'", UINT16_MAX, text);
}

// The part of the page's address that shows `query`; web/src/view.ts reads it.
std::string ViewOf(const ReportQuery& query, const Layout& layout) {
  const bool compares = query.sides.size() > 1;
  std::vector<std::string> parts = SideParameters(query.sides.back(), false);
  for (std::string& part : parts) {
    if (part.starts_with("from=") || part.starts_with("to=")) part.insert(0, "filter_");
  }
  if (compares) {
    std::ranges::copy(SideParameters(query.sides.front(), true), std::back_inserter(parts));
    parts.emplace_back("tab=compare");
    for (const BlockLayout& block : layout.blocks) parts.push_back(Format("panel={}", block.id));
  } else if (!layout.tables.empty()) {
    parts.push_back(Format("tab=kernel&block={}", layout.tables.front().block));
  }
  if (query.options.normalization != Normalization::kPerKernel) {
    parts.push_back(Format("normalization={}", Name(query.options.normalization)));
  }
  if (query.top_count != kDefaultTopCount) parts.push_back(Format("top={}", query.top_count));
  return Join(parts, "&");
}

}  // namespace

void PageOptions::Declare(Options& options) {
  options.Section("In the browser");
  options.OptionalText("--gui", gui_, "PORT", "Serve the page, as ridge serve does");
  options.Flag("--random-port", random_port_, "The same, on any free port");
  server_.Declare(options);
}

void PageOptions::Serve(const Invocation& invocation, const WorkloadOptions& workloads,
                        const std::vector<std::string>& block_tokens, size_t top_count) {
  if (random_port_) server_.port = 0;
  if (gui_ && !gui_->empty()) server_.port = ParsePort(*gui_);
  const std::vector<std::string>& paths = workloads.Paths();
  FolderSource source({paths.begin(), paths.end()}, invocation.privacy);
  Library library(invocation.catalog, source,
                  {workloads.Corrections(invocation.catalog), SourceFolders(), invocation.privacy});

  ReportQuery query{.options = MetricOptions{block_tokens, workloads.GetNormalization()},
                    .top_count = top_count};
  for (size_t i = 0; i < std::min<size_t>(paths.size(), 2); ++i) {
    query.sides.push_back({source.OnlyIdUnder(i), workloads.SelectionOf(i)});
    if (query.sides.back().workload.empty()) return server_.Serve(library, "", invocation);
  }
  // A fault in a workload or a filter is reported here, and not in the browser.
  if (block_tokens.empty()) query.options.block_tokens = {std::to_string(kTopStatsBlock)};
  const Layout layout = library.ReportFor(query)->workloads.back().layout;
  server_.Serve(library, ViewOf(query, block_tokens.empty() ? Layout() : layout), invocation);
}

}  // namespace ridge
