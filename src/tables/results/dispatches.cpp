#include "tables/results/results.hpp"

namespace ridge::tables {
namespace {

struct Launch {
  const Dispatch* dispatch;
  size_t kernel_row;
};

Stream<Launch> LaunchesOf(const Analysis& analysis) {
  return {[&](const auto& take) {
    if (analysis.workload->totals) return;  // A kernel's one dispatch is the sum of its launches.
    for (const KernelAnalysis& kernel : analysis.kernels) {
      for (const DispatchIndex index : kernel.dispatches) {
        take({&analysis.workload->dispatches[index], kernel.row});
      }
    }
  }};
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
      .WithColumns({{"dispatches",
                     LaunchesOf,
                     "",
                     {{&Launch::dispatch, DispatchShape()},
                      {"kernel_id", &Launch::kernel_row, "The kernel."}}}});
}

}  // namespace ridge::tables
