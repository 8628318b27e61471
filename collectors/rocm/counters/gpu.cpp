#include "rocm/counters/gpu.hpp"

#include <utility>

#include "base/text.hpp"

namespace ridge::collector::rocm {

Gpu::Gpu(Session& session, const Sdk& sdk, abi::Id agent, record::Device device)
    : session_(session),
      sdk_(sdk),
      agent_(agent),
      device_(std::move(device)),
      policy_(session.settings.plan, record::Replay::kNever, kRocmCosts, session.budget) {}

bool Gpu::Observe(const Candidate& candidate) {
  if (!std::exchange(is_recorded_, true)) session_.recorder.AddDevice(device_);
  policy_.Observe(
      {.key = WorkKey::Of(candidate.launch), .is_picked = candidate.demand == Demand::kCount});
  if (candidate.demand == Demand::kTimeOnly) return false;
  decision_ = policy_.Next({}, Tracer::Now());
  if (decision_.action == Decision::kOverBudget) {
    session_.recorder.AddNote("counting_budget", kOverBudgetMessage);
  } else if (decision_.action == Decision::kStart && device_.arch != session_.settings.arch) {
    session_.recorder.AddNote(
        "counters_unavailable",
        Format("Launches on GPU {0} were only timed, as it is {1} and the passes were planned for "
               "{2}. Profile it with --gpu-id {0}.",
               device_.id, device_.arch, session_.settings.arch));
    policy_.Seen().Forgo(~PassSet());
    return false;
  }
  return decision_.action == Decision::kStart;
}

std::optional<Gpu::Choice> Gpu::Choose() {
  for (; decision_.action == Decision::kStart; decision_ = policy_.Next({}, Tracer::Now())) {
    const PassSet pass = PassSet().set(decision_.number);
    if (const PassReader* reader = ReaderOf(decision_.number))
      return Choice{decision_.number, reader->Config(), policy_.Count(pass)};
    policy_.Seen().Forgo(pass);
  }
  return std::nullopt;
}

const PassReader* Gpu::ReaderOf(size_t pass) {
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

void Gpu::AddReading(record::Launch& launch, Choice choice,
                     std::span<const abi::CounterRecord> records) {
  const size_t pass = choice.pass;
  std::vector<double> values = readers_.at(pass).Values(records);
  if (record::IsFalseZero(session_.settings.plan.passes[pass], values)) {
    session_.recorder.AddNote("counters_discarded", record::kFalseZeroMessage);
    return;
  }
  launch.readings.push_back({static_cast<uint32_t>(pass), std::move(values)});
  if (launch.duration_ns == 0) return;
  choice.finding.launch.duration_ns = static_cast<double>(launch.duration_ns);
  policy_.Seen().Add(choice.finding);
}

void Gpu::AddTime(const record::Launch& launch) {
  policy_.Seen().AddTime(WorkKey::Of(launch), static_cast<double>(launch.duration_ns));
}

}  // namespace ridge::collector::rocm
