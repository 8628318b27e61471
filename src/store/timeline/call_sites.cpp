#include "store/timeline/call_sites.hpp"

#include <algorithm>
#include <map>
#include <string_view>
#include <tuple>

#include <fnmatch.h>

#include "base/format.hpp"

namespace ridge::timeline {
namespace {

const StackFrame* Innermost(const Tables& tables, uint32_t stack, const auto& is_wanted) {
  for (; stack != 0; stack = tables.Stacks()[stack].parent) {
    if (is_wanted(tables.Stacks()[stack])) return &tables.Stacks()[stack];
  }
  return nullptr;
}

bool IsTritonsLauncher(std::string_view file) {
  return file.ends_with("triton/runtime/jit.py") ||
         file.ends_with("_inductor/runtime/triton_heuristics.py");
}

// "fusion.3" for "Thunk:#name=jit(f)/dot,hlo_op=fusion.3#".
std::string_view HloOperationIn(std::string_view range) {
  constexpr std::string_view kKey = "hlo_op=";
  const size_t key = range.find(kKey);
  if (key == range.npos) return {};
  range.remove_prefix(key + kKey.size());
  return range.substr(0, range.find_first_of(",#"));
}

// An operator may be named without its namespace, and a module by its class.
bool Matches(const std::vector<std::string>& globs, const std::string& name) {
  const size_t colons = name.find("::");
  const char* const plain = name.c_str() + (colons == name.npos ? 0 : colons + 2);
  return !name.empty() && std::ranges::any_of(globs, [&](const std::string& glob) {
    return fnmatch(glob.c_str(), name.c_str(), 0) == 0 || fnmatch(glob.c_str(), plain, 0) == 0;
  });
}

}  // namespace

std::string LineOf(const Tables& tables, uint32_t site) {
  const StackFrame* own = Innermost(tables, site, [](auto& frame) { return frame.is_own; });
  if (own && own->file == 0) return tables.Names()[own->name];
  return own ? Format("{}:{}", tables.Names()[own->file], own->line) : "";
}

std::string ModuleOf(const Tables& tables, uint32_t site) {
  const StackFrame* module =
      Innermost(tables, site, [](auto& frame) { return frame.kind == FrameKind::kModule; });
  return module ? tables.Names()[module->name] : "";
}

Operator OperatorOf(const Tables& tables, const Event& work) {
  const auto& names = tables.Names();
  const StackFrame* found = Innermost(tables, work.site, [&](const StackFrame& frame) {
    return frame.kind == FrameKind::kOperator ||
           (work.kind == EventKind::kKernel && IsTritonsLauncher(names[frame.file]));
  });
  if (found && found->kind != FrameKind::kOperator) return {names[work.name]};
  if (found)
    return {names[found->name], names[found->detail], uint64_t{found->parent} << 32 | found->name};
  found = Innermost(tables, work.stack,
                    [&](auto& range) { return !HloOperationIn(names[range.name]).empty(); });
  return {found ? std::string(HloOperationIn(names[found->name])) : ""};
}

OperatorLaunches::OperatorLaunches(const Workload& workload,
                                   const std::vector<std::string>& globs) {
  if (!workload.timeline) return;
  const Tables& tables = workload.timeline->GetTables();
  const auto matches = [&](const StackFrame& frame) {
    return frame.kind >= FrameKind::kModule &&
           (Matches(globs, tables.Names()[frame.name]) ||
            (frame.kind == FrameKind::kModule && Matches(globs, tables.Names()[frame.detail])));
  };
  std::map<std::tuple<uint32_t, uint32_t, uint32_t>, bool> known;
  workload.timeline->ForEachInOrder({}, [&](const Event& event) {
    if (event.kind != EventKind::kKernel) return;
    const auto [entry, is_new] = known.try_emplace({event.site, event.stack, event.name});
    if (is_new) {
      const std::string own = OperatorOf(tables, event).name;
      if (!own.empty()) operators_.insert(own);
      entry->second = Matches(globs, own) || Innermost(tables, event.site, matches);
    }
    if (!entry->second) return;
    launches_.emplace_back(tables.Processes()[tables.Tracks()[event.track].process].rank,
                           event.launch);
  });
  std::ranges::sort(launches_);
}

bool OperatorLaunches::Holds(const Dispatch& launch) const {
  return std::ranges::binary_search(launches_, std::pair(launch.rank, launch.launch));
}

}  // namespace ridge::timeline
