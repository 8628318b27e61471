#include "store/workload/merge.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "select/kernel_name.hpp"
#include "store/timeline/timeline.hpp"
#include "store/workload/interner.hpp"
#include "store/workload/launch_classes.hpp"
#include "store/workload/only_totals.hpp"
#include "store/workload/run_join.hpp"

namespace ridge {
namespace {

std::string Label(const Workload& profile) {
  return profile.source.empty() ? profile.name : profile.source.string();
}

// Tools name one chip with more or less detail: "MI300", "MI300X" and "MI300X_A1".
bool MayBeOneModel(std::string_view a, std::string_view b) {
  const auto is_family = [](std::string_view model) {
    return model == "MI200" || model == "MI300" || model.starts_with("Radeon");
  };
  a = a.substr(0, a.find('_'));
  b = b.substr(0, b.find('_'));
  return a.starts_with(b) || b.starts_with(a) || is_family(a) || is_family(b);
}

std::string Describe(const Device& device) {
  const std::optional<double> units = device.Fact("cu_per_gpu");
  return std::string(Trim(Format("{} ({} {}{})", device.model, device.Vendor(), device.arch,
                                 units ? Format(", {:.0f} CUs", *units) : "")));
}

void RequireSameChip(const Workload& a, const Workload& b) {
  const Device& ours = a.devices[0];
  const Device& theirs = b.devices[0];
  const auto agree = [&](std::string_view fact) {
    return !ours.Fact(fact) || !theirs.Fact(fact) || ours.Fact(fact) == theirs.Fact(fact);
  };
  if ((ours.Vendor() == theirs.Vendor() || ours.Vendor().empty() || theirs.Vendor().empty()) &&
      (ours.arch == theirs.arch || ours.arch.empty() || theirs.arch.empty()) &&
      agree("cu_per_gpu") && agree("gpu_chip_id") && MayBeOneModel(ours.model, theirs.model)) {
    return;
  }
  throw Error(
      "cannot merge profiles of different chips: {} is from {} and {} from {}. To compare them, "
      "use `ridge analyze -p A -p B`",
      Label(a), Describe(ours), Label(b), Describe(theirs));
}

// For each kernel, the grid and workgroup sizes that it is known to be launched with.
using Sizes = std::map<std::string_view, std::set<std::pair<double, double>>>;

Sizes SizesOf(const Workload& profile) {
  std::set<std::pair<KernelIndex, ShapeIndex>> launched;
  for (const Dispatch& dispatch : profile.dispatches)
    launched.emplace(dispatch.kernel, dispatch.shape);
  Sizes sizes;
  for (const auto& [kernel, index] : launched) {
    const LaunchShape& shape = profile.shapes[index];
    auto& of_kernel = sizes[profile.kernels[kernel].name];
    if (shape.grid_size > 0 && shape.workgroup_size > 0)
      of_kernel.emplace(shape.grid_size, shape.workgroup_size);
  }
  return sizes;
}

void RequireLaunchesIn(const Workload& from, const Workload& in) {
  const Sizes available = SizesOf(in);
  for (const auto& [kernel, sizes] : SizesOf(from)) {
    const auto other = available.find(kernel);
    if (other == available.end()) {
      throw Error(
          "cannot merge profiles of different kernels: {} has {} and {} does not. Profile the same "
          "program with the same filters",
          Label(from), KernelNameToDepth(kernel, 1), Label(in));
    }
    for (const auto& [grid, workgroup] : sizes) {
      if (other->second.empty() || other->second.contains({grid, workgroup})) continue;
      throw Error(
          "cannot merge profiles with different launch shapes: only {} launches {} with a grid of "
          "{:.0f} and workgroups of {:.0f}. "
          "Profile the same program on the same input",
          Label(from), ShortKernelName(kernel), grid, workgroup);
    }
  }
}

// Makes the profile's passes and notes tell where they are from, and the passes how long each
// dispatch took in that run.
void Attribute(Workload& profile, const std::string& origin) {
  for (Note& note : profile.notes) note.message = Format("{}: {}", origin, note.message);
  for (Pass& pass : profile.passes) {
    pass.name = Format("{}: {}", origin, pass.name);
    if (!pass.duration_ns.empty()) continue;
    for (const DispatchIndex index : pass.dispatches)
      pass.duration_ns.push_back(profile.dispatches[index].duration_ns);
  }
}

// Gives `ours` the place that `theirs` has on a timeline.
void PlaceAs(const Dispatch& theirs, Dispatch& ours) {
  ours.start_ns = theirs.start_ns;
  ours.end_ns = theirs.end_ns;
  ours.launch = theirs.launch;
  ours.stream = theirs.stream;
}

void AdoptTimeline(Workload& merged, const Workload& profile,
                   const std::vector<DispatchIndex>& match) {
  merged.timeline = profile.timeline;
  merged.has_true_gaps = false;
  for (Dispatch& dispatch : merged.dispatches) PlaceAs({}, dispatch);
  for (size_t i = 0; i < match.size(); ++i)
    PlaceAs(profile.dispatches[i], merged.dispatches[match[i]]);
}

// Adds the launches that only `profile` has, and completes `match` with their places.
size_t AddExtraLaunches(Workload& merged, const Workload& profile,
                        std::vector<DispatchIndex>& match) {
  Interner interner(merged);
  int64_t next_id = 0;
  for (const Dispatch& dispatch : merged.dispatches) next_id = std::max(next_id, dispatch.id + 1);
  const size_t known = merged.dispatches.size();
  for (size_t i = 0; i < match.size(); ++i) {
    if (match[i] != kNoDispatch) continue;
    Dispatch extra = profile.dispatches[i];
    extra.id = next_id++;
    PlaceAs({}, extra);  // It is on another run's timeline.
    extra.kernel = interner.Kernel(profile.kernels[extra.kernel].name);
    extra.shape = interner.Shape(profile.shapes[extra.shape]);
    extra.ranges = 0;
    if (merged.devices.size() == 1 && profile.devices.size() == 1 && known > 0)
      extra.gpu_id = merged.dispatches[0].gpu_id;
    match[i] = static_cast<DispatchIndex>(merged.dispatches.size());
    merged.dispatches.push_back(extra);
  }
  return merged.dispatches.size() - known;
}

// Fills in what `profile` knows of the dispatches and the device, and `merged` does not.
void Complete(Workload& merged, const Workload& profile, const std::vector<DispatchIndex>& match) {
  const uint32_t stack_offset = AddRangeStacks(merged, profile);
  for (size_t i = 0; i < match.size(); ++i) {
    const Dispatch& theirs = profile.dispatches[i];
    Dispatch& ours = merged.dispatches[match[i]];
    if (std::isnan(ours.duration_ns)) {
      ours.duration_ns = theirs.duration_ns;
      ours.duration_from_class = theirs.duration_from_class;
    }
    if (ours.ranges == 0 && theirs.ranges != 0) ours.ranges = theirs.ranges + stack_offset;
  }
  for (Device& device : merged.devices) {
    const Device& theirs = profile.devices[0];
    if (device.maker == Maker::kUnknown) device.maker = theirs.maker;
    if (device.api == GpuApi::kUnknown) device.api = theirs.api;
    if (device.arch.empty()) device.arch = theirs.arch;
    if (device.model.empty()) device.model = theirs.model;
    for (const Property& property : theirs.properties) {
      if (!device.Find(property.name)) device.properties.push_back(property);
    }
  }
}

void Absorb(Workload& merged, Workload profile, const std::string& origin) {
  Attribute(profile, origin);
  std::vector<DispatchIndex> match = MatchDispatches(merged, profile);
  const size_t extra = AddExtraLaunches(merged, profile, match);
  const size_t lacking = merged.dispatches.size() - match.size();
  if (!merged.timeline && profile.timeline) AdoptTimeline(merged, profile, match);
  Complete(merged, profile, match);
  if (!merged.pc_samples.empty()) profile.pc_samples.clear();
  AttachRun(merged, profile, match);
  UniteBlocks(merged, profile);
  if (extra + lacking > 0) {
    merged.notes.push_back({"unmatched_dispatches",
                            Format("{} has {} that the profiles before it lack, and lacks {} of "
                                   "theirs. Each has only the counters that were measured for it.",
                                   origin, Count(extra, "dispatch"), lacking)});
  }
  if (merged.class_count > 0 ? extra > 0 : profile.class_count > 0) AssignLaunchClasses(merged);
}

}  // namespace

Workload MergeWorkloads(std::vector<Workload> profiles, Privacy privacy) {
  // Once stored, what is private in another tool's events could not be told from the rest.
  for (Workload& profile : profiles) {
    RequireSingleLaunches(profile, "merging");
    const bool is_foreign = profile.timeline && profile.timeline->GetFacts().folders.empty();
    if (privacy == Privacy::kShared || !is_foreign) continue;
    profile.timeline = nullptr;
    profile.notes.push_back(
        {"no_timeline", "Another tool's timeline is merged only without --with-private."});
  }
  for (size_t i = 1; i < profiles.size(); ++i) {
    for (size_t earlier = 0; earlier < i; ++earlier)
      RequireSameChip(profiles[earlier], profiles[i]);
    RequireLaunchesIn(profiles[0], profiles[i]);
    RequireLaunchesIn(profiles[i], profiles[0]);
  }
  // Names may repeat, and paths are private.
  const auto origin = [](size_t index) { return Format("profile {}", index + 1); };
  Workload merged = std::move(profiles[0]);
  Attribute(merged, origin(0));
  for (size_t i = 1; i < profiles.size(); ++i) Absorb(merged, std::move(profiles[i]), origin(i));
  return merged;
}

}  // namespace ridge
