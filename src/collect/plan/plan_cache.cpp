#include "collect/plan/plan_cache.hpp"

#include <optional>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/user_cache.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/hash.hpp"

namespace ridge::record {

void Fields(Is<collect::Planned> auto& planned, auto field) {
  field(1, planned.plan);
  field(2, planned.unknown);
}

}  // namespace ridge::record

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kPlansFolder = "ridge/plans";

std::string FileName(std::string_view planner, const std::vector<CounterGroup>& groups) {
  uint64_t hash = record::Hash(planner);
  for (const CounterGroup& group : groups) {
    hash = record::Hash(
        Format("{} {} {}", group.for_summary, group.for_focus, Join(group.counters, " ")), hash);
  }
  return Format("{:016x}.rec", hash);
}

std::optional<Planned> Read(const fs::path& file) {
  std::optional<Planned> planned;
  try {
    record::ReadChunks(file,
                       [&](std::string_view bytes) { planned = record::Decode<Planned>(bytes); });
  } catch (const Error&) {
    // It is not there yet, or will be replaced.
  }
  return planned;
}

}  // namespace

Planned CachedPlan(const fs::path& installed, std::string_view planner,
                   const std::vector<CounterGroup>& groups,
                   const std::function<std::string()>& make) {
  const fs::path name = fs::path(kPlansFolder) / FileName(planner, groups);
  const std::optional<fs::path> cache = UserCache();
  std::optional<Planned> known = Read(installed / name);
  if (!known && cache) known = Read(*cache / name);
  if (known) return *std::move(known);

  const std::string encoded = make();
  try {
    if (cache) {
      Publish(*cache / name, IfExists::kReplace,
              [&](const fs::path& file) { record::ChunkWriter(file).Append(encoded); });
    }
  } catch (const std::exception&) {
    // A home that is read-only or full costs only time.
  }
  return record::Decode<Planned>(encoded);
}

std::string EncodePlanned(const Planned& planned) { return record::Encode(planned); }

}  // namespace ridge::collect
