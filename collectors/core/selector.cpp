#include "core/selector.hpp"

#include <algorithm>
#include <array>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "core/ranges.hpp"
#include "select/collectives.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collector {
namespace {

// Of PyTorch, its compiler, CuPy and XLA.
bool IsStock(std::string_view name) {
  constexpr auto kMarks = std::to_array<std::string_view>(
      {"at::native::", "at::cuda::", "at_cuda_detail::", "triton_poi_", "triton_per_",
       "triton_red_", "triton_tem_", "cupy_", "stream_executor::", "_fusion", "wrapped_"});
  return std::ranges::any_of(
      kMarks, [&](std::string_view mark) { return name.find(mark) != std::string_view::npos; });
}

}  // namespace

Selector::Selector(Tracer& tracer, Recorder& recorder)
    : tracer_(tracer),
      recorder_(recorder),
      collectives_(WithKnownCollectives(settings_.collectives)) {}

Kernel& Selector::KernelOf(std::string_view symbol, uint64_t code_hash) {
  const std::lock_guard lock(mutex_);
  if (const auto known = kernels_.find(symbol); known != kernels_.end()) return known->second;
  auto& [stored_symbol, kernel] = *kernels_.try_emplace(std::string(symbol)).first;
  kernel.id = recorder_.AddKernel({stored_symbol, code_hash});
  kernel.name = KernelNameFromSymbol(stored_symbol);
  kernel.is_excluded = filter_.kernels.Excludes(kernel.name);
  kernel.selected = filter_.kernels.Takes(kernel.name);
  kernel.is_collective = collectives_.AnyMatches(kernel.name);
  kernel.is_product =
      kernel.name.starts_with("nvjet") || kernel.name.find("gemm") != std::string::npos;
  kernel.is_stock = IsStock(kernel.name);
  // XLA times candidate kernels behind one of these.
  kernel.waits_for_host = kernel.name.starts_with("stream_executor::") &&
                          kernel.name.find("DelayKernel") != std::string::npos;
  if (!kernel.selected) tracer_.NoteOmittedWork();
  if (kernel.is_collective && kernel.selected) {
    recorder_.AddNote("collective",
                      Format("{} waits for other GPUs, so it was timed but not counted.",
                             ElideEnd(kernel.name, 48)));
  }
  const auto target = std::ranges::find(settings_.targets, kernel.name, &record::Target::kernel);
  if (target != settings_.targets.end()) kernel.target_launches = &target->numbers;
  return kernel;
}

std::optional<uint32_t> Selector::TakeRanges() { return TakeRanges(OpenRanges()); }

std::optional<uint32_t> Selector::TakeRanges(const std::vector<std::string>& open) {
  if (filter_.ranges.TakesAnyOf(open)) return recorder_.InternRanges(open);
  tracer_.NoteOmittedWork();
  return std::nullopt;
}

std::optional<Candidate> Selector::Take(Kernel& kernel) {
  const uint64_t number = ++kernel.launches;
  const std::optional<Demand> demand = DemandFor(kernel, number);
  if (!demand) {
    tracer_.NoteOmittedWork();
    return std::nullopt;
  }
  return Candidate{&kernel,
                   *demand,
                   {.sequence = tracer_.NextSequence(),
                    .kernel = kernel.id,
                    .number = number,
                    .uncountable = kernel.is_collective || kernel.waits_for_host,
                    .thread = tracer_.ThisThread() + 1}};
}

std::optional<Demand> Selector::Foresee(const Kernel& kernel, uint64_t ahead) const {
  return DemandFor(kernel, kernel.launches + 1 + ahead);
}

bool Selector::TakesUnannounced(const Kernel& kernel) const {
  return kernel.selected && filter_.launches.TakesAll() && filter_.ranges.TakesAll();
}

std::optional<Demand> Selector::DemandFor(const Kernel& kernel, uint64_t number) const {
  if (!kernel.selected || !filter_.launches.Contains(number)) return std::nullopt;
  if (kernel.is_collective || settings_.plan.passes.empty()) return Demand::kTimeOnly;
  if (!settings_.targets.empty()) {
    const bool is_target =
        kernel.target_launches && std::ranges::binary_search(*kernel.target_launches, number);
    return is_target ? Demand::kCount : Demand::kTimeOnly;
  }
  // A longer list is a stretch of the program to sample, not launches picked one by one.
  constexpr uint64_t kMostPicked = 16;
  const bool picked =
      filter_.launches.TakesAtMost(kMostPicked) && settings_.replay != record::Replay::kNever;
  return picked ? Demand::kCount : Demand::kSample;
}

}  // namespace ridge::collector
