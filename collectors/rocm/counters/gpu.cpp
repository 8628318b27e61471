#include "rocm/counters/gpu.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"

namespace ridge::collector::rocm {
namespace {

// An estimate, for the budget.
constexpr int64_t kCountedLaunchNs = 1'000'000;

}  // namespace

Gpu::Gpu(Session& session, const Sdk& sdk, abi::Id agent, record::Device device)
    : session_(session),
      sdk_(sdk),
      agent_(agent),
      device_(std::move(device)),
      ledger_(session.settings.plan) {
  for (size_t pass = 0; pass < session.settings.plan.passes.size(); ++pass) usable_.set(pass);
}

PassSet Gpu::Observe(const Candidate& candidate) {
  if (!std::exchange(is_recorded_, true)) session_.recorder.AddDevice(device_);
  const WorkKey key = WorkKey::Of(candidate.launch);
  ledger_.Observe(key, candidate.launch.buffers_hash);
  if (candidate.demand == Demand::kTimeOnly || usable_.none()) return {};
  if (device_.arch != session_.settings.arch) {
    session_.recorder.AddNote(
        "counters_unavailable",
        Format("Launches on GPU {0} were only timed, as it is {1} and the passes were planned for "
               "{2}. Profile it with --gpu-id {0}.",
               device_.id, device_.arch, session_.settings.arch));
    usable_.reset();
  }
  if (const PassSet first = ledger_.Unattempted(key) & usable_;
      first.any() && (candidate.demand == Demand::kCount || session_.budget.AllowsRotation())) {
    return first;
  }
  if (candidate.demand == Demand::kCount) return usable_;
  const PassSet wanted = ledger_.Wanted(key) & usable_;
  if (wanted.none() || session_.budget.AllowsRotation()) return wanted;
  session_.recorder.AddNote("counting_budget",
                            "Counting was cut short by --counting-budget; raise it to get more.");
  return {};
}

std::optional<Gpu::Choice> Gpu::Choose(const record::Launch& launch, const PassSet& wanted) {
  const WorkKey key = WorkKey::Of(launch);
  const size_t passes = session_.settings.plan.passes.size();
  // First attempts go in the plan's order, which has the summary first. Further ones go round.
  const bool is_first = (ledger_.Unattempted(key) & wanted).any();
  const size_t start = is_first ? 0 : next_repeat_;
  for (size_t step = 0; step < passes; ++step) {
    const size_t pass = (start + step) % passes;
    const PassReader* reader = wanted[pass] ? ReaderOf(pass) : nullptr;
    if (!reader) continue;
    if (!is_first) next_repeat_ = pass + 1;
    ledger_.Attempt(key, PassSet().set(pass));
    session_.budget.SpendOnRotation(kCountedLaunchNs);
    return Choice{pass, reader->Config()};
  }
  return std::nullopt;
}

const PassReader* Gpu::ReaderOf(size_t pass) {
  if (!usable_[pass]) return nullptr;
  if (const auto known = readers_.find(pass); known != readers_.end()) return &known->second;
  try {
    // Listed afresh, since another GPU may have defined counters.
    AgentCounters available(sdk_, agent_);
    if (readers_.empty()) NoteLacking(NotAmong(available));
    const record::Pass& planned = session_.settings.plan.passes[pass];
    const PassReader& reader =
        readers_.try_emplace(pass, sdk_, agent_, available, device_, planned).first->second;
    NoteLacking(reader.Lacking());
    if (reader.Config() != 0) return &reader;
  } catch (const Error& error) {
    session_.recorder.AddNote("counters_unavailable",
                              Format("A pass is missing, as {}.", error.what()));
  }
  usable_.reset(pass);
  return nullptr;
}

std::vector<std::string> Gpu::NotAmong(const AgentCounters& available) const {
  std::vector<std::string> lacking;
  for (const record::Pass& pass : session_.settings.plan.passes) {
    for (const std::string& name : pass.counters) {
      if (!available.FindEvent(record::AmdCounter::Parse(name).event)) lacking.push_back(name);
    }
  }
  return lacking;
}

void Gpu::NoteLacking(const std::vector<std::string>& counters) {
  constexpr size_t kMostListed = 10;
  std::vector<std::string> news;
  for (const std::string& counter : counters) {
    const auto [name, is_new] = noted_counters_.insert(record::WithoutInstance(counter));
    if (is_new) news.push_back(*name);
  }
  if (news.empty()) return;
  if (const size_t count = news.size(); count > kMostListed) {
    news.resize(kMostListed);
    news.push_back(Format("and {} more", count - kMostListed));
  }
  session_.recorder.AddNote("unknown_counters",
                            Format("This rocprofiler-sdk lacks {}.", Join(news, ", ")));
}

void Gpu::AddReading(record::Launch& launch, size_t pass,
                     std::span<const abi::CounterRecord> records) {
  std::vector<double> values = readers_.at(pass).Values(records);
  if (record::IsFalseZero(session_.settings.plan.passes[pass], values)) {
    session_.recorder.AddNote("counters_discarded", record::kFalseZeroMessage);
    return;
  }
  launch.readings.push_back({static_cast<uint32_t>(pass), std::move(values)});
  if (launch.duration_ns == 0) return;
  // No slot is free for an instruction count, so only time tells kinds of work apart.
  ledger_.Add(
      WorkKey::Of(launch),
      {.passes = PassSet().set(pass), .duration_ns = static_cast<double>(launch.duration_ns)},
      false);
}

void Gpu::AddTime(const record::Launch& launch) {
  ledger_.AddTime(WorkKey::Of(launch), static_cast<double>(launch.duration_ns));
}

}  // namespace ridge::collector::rocm
