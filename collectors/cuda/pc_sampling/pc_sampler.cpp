#include "cuda/pc_sampling/pc_sampler.hpp"

#include <algorithm>
#include <map>

#include "core/background.hpp"

namespace ridge::collector::cuda {
namespace {

// Kernels too short to give enough samples in the usual number of launches get more of them, and
// so do launches that the user picks. Each costs about 3 ms.
constexpr uint32_t kUsualLaunches = 8;
constexpr uint32_t kMostLaunches = 32;
constexpr uint64_t kEnoughSamples = 10'000;

uint64_t KeyOf(const Kernel& kernel, uint32_t shape) { return uint64_t{kernel.id} << 32 | shape; }

}  // namespace

PcSampler::PcSampler(Services& services, CUcontext context)
    : services_(services),
      session_(services.session),
      context_(context),
      watch_(session_.TakeWatch()),
      cycles_(session_.settings.sampling_cycles) {}

bool PcSampler::Wants(const Kernel& kernel, uint32_t shape) const {
  if (has_failed_) return false;
  if (const auto known = taken_.find(KeyOf(kernel, shape)); known != taken_.end()) {
    const auto [launches, samples] = known->second;
    const bool needs_more = samples < kEnoughSamples || !session_.settings.launches.empty();
    if (launches >= (needs_more ? kMostLaunches : kUsualLaunches)) return false;
  }
  if (session_.budget.AllowsRotation(record::SteadyNanoseconds())) return true;
  session_.recorder.AddNote("counting_budget",
                            "Sampling was cut short by --counting-budget; raise it to get more.");
  return false;
}

bool PcSampler::BeginLaunch(const Candidate& candidate) {
  try {
    const int64_t begin_ns = record::SteadyNanoseconds();
    if (!unit_) {
      const MakingOwnThreads cuptis;
      unit_.emplace(services_.cupti, context_, cycles_);
      RenewExitHandler();
    }
    unit_->Start();
    session_.budget.SpendOnRotation(record::SteadyNanoseconds() - begin_ns);
  } catch (const Error& error) {
    GiveUp(error);
    return false;
  }
  current_ = &taken_[KeyOf(*candidate.kernel, candidate.launch.shape)];
  watch_.kernel.Set(candidate.kernel->name);
  watch_.since_ns = record::SteadyNanoseconds();
  return true;
}

std::vector<record::Samples> PcSampler::EndLaunch() {
  const int64_t launched_ns = record::SteadyNanoseconds();
  services_.driver.cuCtxSynchronize();
  watch_.since_ns = 0;
  const int64_t begin_ns = record::SteadyNanoseconds();
  services_.holdups.NoteDrained(begin_ns - launched_ns);
  std::map<uint32_t, uint64_t> counts;
  try {
    const auto add = [&](const auto& place, const std::string& state, uint64_t count) {
      counts[services_.sample_sites.SiteOf(place, state)] += count;
      current_->samples += count;
    };
    if (unit_ && !unit_->Stop(add)) SlowDown();
  } catch (const Error& error) {
    GiveUp(error);
  }
  ++current_->launches;
  session_.budget.SpendOnRotation(record::SteadyNanoseconds() - begin_ns);
  std::vector<record::Samples> samples;
  samples.reserve(counts.size());
  for (const auto& [site, count] : counts) samples.push_back({site, count});
  return samples;
}

void PcSampler::SlowDown() {
  constexpr uint64_t kLongestInterval = uint64_t{1} << 31;
  Close();
  cycles_ = std::min(8 * cycles_, kLongestInterval);
  session_.recorder.AddNote(
      "pc_samples_lost",
      Format("A launch lost PC samples, as they came too fast. Later ones were sampled as with "
             "--pc-sampling-interval {}.",
             cycles_));
}

void PcSampler::GiveUp(const Error& error) {
  session_.recorder.AddNote("pc_sampling_unavailable",
                            Format("Launches were not sampled, as {}.", error.what()));
  has_failed_ = true;
}

}  // namespace ridge::collector::cuda
