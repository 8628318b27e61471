#include "analysis/kernels/launches.hpp"
#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

Stream<SelectedLaunch> LaunchesOf(const Analysis& analysis) {
  return {
      [&](const auto& take) { ForEachLaunch(analysis, take, {.contexts = true, .steps = true}); }};
}

Shape<SelectedLaunch> LaunchColumns() {
  using Own = const SelectedLaunch&;
  return {{[](Own own) { return &own.dispatch; }, DispatchShape()},
          {"kernel_id", [](Own own) { return own.kernel.row; }, "The kernel."},
          {"at_ns", &SelectedLaunch::at_ns, "When it began, from the recording's start."},
          {"stream", [](Own own) { return If(own.dispatch.stream >= 0, own.dispatch.stream); },
           "Its stream or queue."},
          {"context_id", [](Own own) { return If(own.place.context != 0, own.place.context); },
           "The ranges around its launch."},
          {"step", [](Own own) { return If(own.place.step >= 0, own.place.step); },
           "The step that it was launched in."}};
}

Stream<Dispatch> LongestOf(const Analysis& analysis) {
  return {[&](const auto& take) {
    for (const DispatchIndex index : analysis.top_dispatches) {
      take(analysis.workload->dispatches[index]);
    }
  }};
}

}  // namespace

Shape<Dispatch> DispatchShape() {
  const auto kernel = [](const Dispatch& dispatch, const Analysis& analysis) {
    return std::string_view(analysis.workload->kernels[dispatch.kernel].name);
  };
  return Shape<Dispatch>{
      {"id", &Dispatch::id, "The launch's number, which -d takes."},
      {"kernel", kernel, "The kernel's name."},
      {"gpu_id", &Dispatch::gpu_id, "The GPU that ran it."},
      {"rank", &Dispatch::rank, "The rank that launched it."},
      {"duration_ns", &Dispatch::duration_ns, "Its GPU time."},
      {"duration_is_estimate", IfAny(&Dispatch::duration_from_class),
       "Counting disturbed it, so it has the time of its class."},
      {When(&Dispatch::end_ns),
       {{"start_ns", &Dispatch::start_ns, "When it began, on the recording's own clock."},
        {"end_ns", &Dispatch::ShownEndNs, "When it ended."}}}}
      .WithColumns({{"is_estimate", &Dispatch::duration_from_class,
                     "1 if counting disturbed it, so that it has the time of its class."}});
}

Shape<Analysis> DispatchesShape() {
  return Shape<Analysis>{{"top_dispatches", LongestOf, "The longest launches.", DispatchShape()}}
      .WithColumns({{"dispatches", LaunchesOf, "", LaunchColumns()}});
}

}  // namespace ridge::tables
