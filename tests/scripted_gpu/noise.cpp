#include <mutex>
#include <optional>
#include <random>

#include "gpu.hpp"

namespace scripted {
namespace {

std::mutex mutex;
uint64_t unit_ns = 10'000;
std::optional<std::mt19937> noise;

}  // namespace

void SetUnitOfWork(uint64_t time_ns) {
  const std::lock_guard lock(mutex);
  unit_ns = time_ns;
}

void AddNoise(uint32_t seed) {
  const std::lock_guard lock(mutex);
  noise.emplace(seed);
}

Cost CostOf(uint64_t work) {
  const std::lock_guard lock(mutex);
  if (!noise) return {unit_ns * work, 1000 * work};
  const auto below = [](uint64_t limit) { return (*noise)() % limit; };
  const uint64_t thousandths = below(200) == 0 ? 1500 : 970 + below(61);
  return {unit_ns * work * thousandths / 1000 + below(300), 1000 * work + below(10)};
}

}  // namespace scripted
