#include "analysis/kernels/site_groups.hpp"

#include <map>
#include <optional>
#include <set>
#include <tuple>

#include "analysis/program/summary.hpp"
#include "base/format.hpp"
#include "store/timeline/call_sites.hpp"
#include "store/timeline/dispatches.hpp"

namespace ridge {
namespace {

using timeline::Event;

// A launch that was not watched takes the shapes of those with its operator, kernel and grid, if
// they all had the same.
class LearntShapes {
 public:
  explicit LearntShapes(const timeline::Timeline& events) {
    std::set<std::tuple<uint32_t, uint32_t, uint32_t, double>> seen;
    events.ForEachInOrder({}, [&](const Event& work) {
      if (!IsGpuWork(work.kind) ||
          !seen.emplace(work.site, work.name, work.detail, work.value).second)
        return;
      const timeline::Operator own = OperatorOf(events.GetTables(), work);
      if (own.shapes.empty()) return;
      std::string& known = shapes_.try_emplace(KeyOf(own, work), own.shapes).first->second;
      if (known != own.shapes) known.clear();
    });
  }

  [[nodiscard]] std::string Of(const timeline::Operator& own, const Event& work) const {
    const auto found = shapes_.find(KeyOf(own, work));
    return own.shapes.empty() && found != shapes_.end() ? found->second : own.shapes;
  }

 private:
  using Key = std::tuple<uint64_t, uint32_t, uint32_t, double>;
  static Key KeyOf(const timeline::Operator& own, const Event& work) {
    return {own.place, work.name, work.detail, work.value};
  }

  std::map<Key, std::string> shapes_;
};

std::string_view AdviceFor(GroupBy by) {
  return by == GroupBy::kLine
             ? "Lines come with Python programs, native ones built with -g, and torch.profiler's "
               "with_stack"
             : "Operators and modules come with PyTorch programs and torch.profiler's traces";
}

class Grouper {
 public:
  Grouper(GroupBy by, const Analysis& analysis)
      : by_(by), workload_(*analysis.workload), group_of_(workload_.dispatches.size()) {
    Group* const unnamed = &groups_[""];
    for (const DispatchIndex index : analysis.dispatches) group_of_[index] = unnamed;
    takes_copies_ = !workload_.preselection && analysis.dispatches.size() == group_of_.size();
    if (by == GroupBy::kShapes && workload_.timeline) shapes_.emplace(*workload_.timeline);
  }

  void Add(const Event& work, int64_t gap_ns) {
    const std::optional<DispatchIndex> index = finder_.Find(work, workload_.timeline->GetTables());
    const bool is_copy = work.kind != timeline::EventKind::kKernel;
    if (is_copy ? !takes_copies_ : !index || !group_of_[*index]) return;
    Group& group = GroupOf(work);
    idle_ns_[&group] += static_cast<double>(gap_ns);
    if (index) {
      group_of_[*index] = &group;
    } else {
      ++group.copy_count;
      group.copies_ns += static_cast<double>(work.duration_ns);
    }
  }

  void Finish(bool knows_idle_time, Analysis& analysis) {
    double all_ns = analysis.timing.total_ns;
    for (const auto& [name, group] : groups_) all_ns += group.copies_ns;
    for (const DispatchIndex index : analysis.dispatches)
      group_of_[index]->dispatches.push_back(index);
    const std::string_view noun =
        kGroupByNames[static_cast<size_t>(by_ == GroupBy::kShapes ? GroupBy::kOperator : by_)];
    for (auto& [name, group] : groups_) {
      if (group.dispatches.empty() && group.copy_count == 0) continue;
      group.name = name.empty() ? Format("(no {})", noun) : name;
      if (knows_idle_time) group.idle_ns = idle_ns_[&group];
      if (!group.dispatches.empty()) SetDispatches(group, std::move(group.dispatches), analysis);
      group.percent = 100 * group.GpuNs() / all_ns;
      analysis.groups.push_back(std::move(group));
    }
    if (groups_.size() > 1) return;
    analysis.notes.push_back(
        {"no_contexts", Format("No launch has its {}. {}, unless they were recorded with "
                               "--no-contexts or --no-api-calls.",
                               noun, AdviceFor(by_))});
  }

 private:
  [[nodiscard]] std::string NameOf(const Event& work) const {
    const timeline::Tables& tables = workload_.timeline->GetTables();
    if (by_ == GroupBy::kLine) return LineOf(tables, work.site);
    if (by_ == GroupBy::kModule) return ModuleOf(tables, work.site);
    const timeline::Operator own = OperatorOf(tables, work);
    const std::string shapes = shapes_ ? shapes_->Of(own, work) : "";
    return shapes.empty() ? own.name : own.name + " " + shapes;
  }

  // Of an event, only what the name depends on tells it from others.
  Group& GroupOf(const Event& work) {
    const bool is_by_operator = by_ <= GroupBy::kShapes;
    Group*& group =
        known_[{work.site, is_by_operator ? work.stack : 0, is_by_operator ? work.name : 0,
                shapes_ ? work.detail : 0, shapes_ ? work.value : 0}];
    if (!group) group = &groups_[NameOf(work)];
    return *group;
  }

  const GroupBy by_;
  const Workload& workload_;
  const timeline::DispatchFinder finder_{workload_};
  bool takes_copies_ = false;
  std::optional<LearntShapes> shapes_;
  std::map<std::string, Group> groups_;
  std::map<std::tuple<uint32_t, uint32_t, uint32_t, uint32_t, double>, Group*> known_;
  std::map<const Group*, double> idle_ns_;
  std::vector<Group*> group_of_;  // Each dispatch's; null if it is not selected.
};

}  // namespace

void AddSiteGroups(GroupBy by, Analysis& analysis) {
  Grouper grouper(by, analysis);
  const bool has_events = analysis.workload->timeline && analysis.wall_time;
  if (has_events) {
    Summarize(*analysis.workload->timeline,
              {.window = analysis.wall_time->window,
               .take_gap = [&](const Event& work, int64_t gap_ns) { grouper.Add(work, gap_ns); }});
  }
  grouper.Finish(has_events && !analysis.wall_time->facts.omits_gpu_work, analysis);
}

}  // namespace ridge
