#include "vulkan/queries/counters.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>
#include <utility>

#include "record/hash.hpp"

namespace ridge::collector::vulkan {
namespace {

constexpr uint32_t kQueriesPerPass = 256;

bool AcquireLock(const DeviceApi& api) {
  const VkAcquireProfilingLockInfoKHR info{VK_STRUCTURE_TYPE_ACQUIRE_PROFILING_LOCK_INFO_KHR};
  return api.AcquireProfilingLockKHR(api.handle, &info) == VK_SUCCESS;
}

std::string_view UnitSuffix(VkPerformanceCounterUnitKHR unit) {
  constexpr std::array<std::string_view, 11> kSuffixes{
      "",       ".percent", ".ns",    ".bytes", ".bytes_per_second", ".kelvin", ".watts",
      ".volts", ".amps",    ".hertz", ".cycles"};
  return static_cast<size_t>(unit) < kSuffixes.size() ? kSuffixes[unit] : "";
}

double ValueOf(const VkPerformanceCounterResultKHR& result,
               VkPerformanceCounterStorageKHR storage) {
  switch (storage) {
    case VK_PERFORMANCE_COUNTER_STORAGE_INT32_KHR:
      return result.int32;
    case VK_PERFORMANCE_COUNTER_STORAGE_INT64_KHR:
      return static_cast<double>(result.int64);
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT32_KHR:
      return result.uint32;
    case VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR:
      return static_cast<double>(result.uint64);
    case VK_PERFORMANCE_COUNTER_STORAGE_FLOAT32_KHR:
      return result.float32;
    default:
      return result.float64;
  }
}

VkQueryPoolPerformanceCreateInfoKHR PoolInfo(uint32_t family,
                                             const std::vector<uint32_t>& indices) {
  return {VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR, nullptr, family,
          static_cast<uint32_t>(indices.size()), indices.data()};
}

bool FitsOneRun(const Gpu& gpu, uint32_t family, std::vector<uint32_t> indices, uint32_t another) {
  indices.push_back(another);
  const VkQueryPoolPerformanceCreateInfoKHR info = PoolInfo(family, indices);
  uint32_t runs = 0;
  gpu.instance.GetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR(gpu.handle, &info, &runs);
  return runs == 1;
}

// Each counter goes into the first pass with room for it.
std::vector<CounterPass> PlanPasses(const Gpu& gpu, uint32_t family) {
  const auto list = [&](uint32_t* count, VkPerformanceCounterKHR* counters,
                        VkPerformanceCounterDescriptionKHR* descriptions) {
    gpu.instance.EnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR(
        gpu.handle, family, count, counters, descriptions);
  };
  uint32_t count = 0;
  list(&count, nullptr, nullptr);
  std::vector<VkPerformanceCounterKHR> counters(count, {VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_KHR});
  std::vector<VkPerformanceCounterDescriptionKHR> descriptions(
      count, {VK_STRUCTURE_TYPE_PERFORMANCE_COUNTER_DESCRIPTION_KHR});
  list(&count, counters.data(), descriptions.data());

  std::vector<CounterPass> passes;
  std::set<std::string> names;
  for (uint32_t index = 0; index < count; ++index) {
    const VkPerformanceCounterKHR& counter = counters[index];
    std::string name =
        CounterName("counter", descriptions[index].name).append(UnitSuffix(counter.unit));
    if (counter.scope == VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR ||
        !FitsOneRun(gpu, family, {}, index) || !names.insert(name).second) {
      continue;
    }
    auto pass = std::ranges::find_if(passes, [&](const CounterPass& earlier) {
      return FitsOneRun(gpu, family, earlier.indices, index);
    });
    if (pass == passes.end()) pass = passes.emplace(pass);
    pass->indices.push_back(index);
    pass->names.push_back(std::move(name));
    pass->storages.push_back(counter.storage);
  }
  return passes;
}

}  // namespace

Counters::Counters(const Context& context)
    : context_(context), holds_lock_(context.can.counters && AcquireLock(context.api)) {}

Counters::~Counters() {
  const DeviceApi& api = context_.api;
  for (const auto& [number, queues] : queue_families_) {
    for (const CounterPass& pass : queues.passes)
      api.DestroyQueryPool(api.handle, pass.pool, nullptr);
  }
  if (holds_lock_) api.ReleaseProfilingLockKHR(api.handle);
}

std::unique_ptr<CounterQuery> Counters::QueryFor(const Command& dispatch, uint32_t family,
                                                 Choices& choices) {
  if (!holds_lock_) return nullptr;
  const Dimensions groups = dispatch.groups.value_or(Dimensions{});
  const WorkKey key{record::HashValues<uint64_t>(
      std::array<uint64_t, 4>{dispatch.shader->hash, groups[0], groups[1], groups[2]})};
  if (choices.counted.contains(key.family)) return nullptr;
  const std::lock_guard lock(mutex_);
  auto& [passes, policy] = QueueFamilyOf(family);
  policy.Observe({key});
  const Decision decision = policy.Next({.running_pass = choices.pass}, 0);
  if (decision.action != Decision::kStart && decision.action != Decision::kJoin) return nullptr;
  const size_t number = choices.pass.value_or(decision.number);
  CounterPass& pass = passes[number];
  if (!pass.pool) MakePool(family, pass);
  if (pass.free_queries.empty()) return nullptr;
  choices.pass = number;
  choices.counted.insert(key.family);
  return std::make_unique<CounterQuery>(*this, pass, policy, policy.Count(PassSet().set(number)));
}

Counters::QueueFamily& Counters::QueueFamilyOf(uint32_t number) {
  if (const auto known = queue_families_.find(number); known != queue_families_.end())
    return known->second;
  const int64_t begin_ns = Tracer::Now();
  std::vector<CounterPass> passes = PlanPasses(context_.gpu, number);
  context_.sink.AddDisturbance({begin_ns, Tracer::Now()});
  Policy policy({std::vector<record::Pass>(passes.size())}, record::Replay::kNever, kVulkanCosts,
                budget_);
  return queue_families_.emplace(number, QueueFamily{std::move(passes), std::move(policy)})
      .first->second;
}

void Counters::MakePool(uint32_t family, CounterPass& pass) const {
  const VkQueryPoolPerformanceCreateInfoKHR counters = PoolInfo(family, pass.indices);
  const VkQueryPoolCreateInfo info{.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                   .pNext = &counters,
                                   .queryType = VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR,
                                   .queryCount = kQueriesPerPass};
  const DeviceApi& api = context_.api;
  Check(api.CreateQueryPool(api.handle, &info, nullptr, &pass.pool), "make a pool of counters");
  pass.free_queries.resize(kQueriesPerPass);
  std::iota(pass.free_queries.begin(), pass.free_queries.end(), 0);
}

CounterQuery::CounterQuery(Counters& owner, CounterPass& pass, Policy& policy,
                           const Finding& attempt)
    : owner_(owner),
      api_(owner.context_.api),
      pass_(pass),
      policy_(policy),
      attempt_(attempt),
      query_(pass.free_queries.back()) {
  pass.free_queries.pop_back();
}

CounterQuery::~CounterQuery() {
  const std::lock_guard lock(owner_.mutex_);
  pass_.free_queries.push_back(query_);
  if (!was_read_) policy_.Seen().Withdraw(attempt_);
}

void CounterQuery::Begin(VkCommandBuffer commands) const {
  api_.CmdBeginQuery(commands, pass_.pool, query_, 0);
}

void CounterQuery::End(VkCommandBuffer commands) const {
  api_.CmdEndQuery(commands, pass_.pool, query_);
}

void CounterQuery::Reset() const { api_.ResetQueryPoolEXT(api_.handle, pass_.pool, query_, 1); }

Figures CounterQuery::Read() const {
  std::vector<VkPerformanceCounterResultKHR> results(pass_.indices.size());
  const size_t size = results.size() * sizeof results[0];
  if (api_.GetQueryPoolResults(api_.handle, pass_.pool, query_, 1, size, results.data(), size, 0) !=
      VK_SUCCESS) {
    return {};
  }
  Figures figures{.names = pass_.names};
  for (size_t i = 0; i < results.size(); ++i) {
    figures.values.push_back(ValueOf(results[i], pass_.storages[i]));
  }
  const std::lock_guard lock(owner_.mutex_);
  was_read_ = true;
  return figures;
}

}  // namespace ridge::collector::vulkan
