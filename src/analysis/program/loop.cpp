#include "analysis/program/loop.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

namespace ridge::timeline {
namespace {

using Places = std::vector<uint32_t>;  // In the work, ascending.

// Some kind of work that comes at regular intervals.
struct Marker {
  const Places* places = nullptr;
  size_t length = 0;
  size_t covered = 0;  // The work in turns of about that length.
  size_t votes = 1;    // The kinds that come as often.
  size_t variety = 0;  // The names in a turn.

  // Whether its turns make up a usual one of `outer`, and not some other stretch of the work.
  [[nodiscard]] bool Fills(const Marker& outer) const {
    const auto turn = std::adjacent_find(
        outer.places->rbegin(), outer.places->rend(),
        [&](uint32_t end, uint32_t begin) { return IsAbout(end - begin, outer.length); });
    const auto turns =
        std::ranges::lower_bound(*places, turn[0]) - std::ranges::lower_bound(*places, turn[1]);
    return IsAbout(turns * length, outer.length);
  }
};

size_t Quantile(std::vector<uint32_t> values, double share) {
  const auto place = values.begin() + std::lround(share * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, place);
  return *place;
}

std::optional<Marker> MarkerOf(const Places& places, size_t all_work) {
  constexpr size_t kLeastRepeatedWork = 8;  // After two turns, which may be chance.
  if (places.size() < 3) return std::nullopt;
  std::vector<uint32_t> lengths(places.size() - 1);
  for (size_t i = 0; i < lengths.size(); ++i) lengths[i] = places[i + 1] - places[i];
  Marker marker{&places, Quantile(lengths, 0.49)};
  marker.covered = marker.length;
  size_t usual = 1;  // The first turn may do more.
  for (size_t i = 0; i < lengths.size(); ++i) {
    if (!IsAbout(lengths[i], marker.length)) continue;
    usual += i > 0;
    marker.covered += lengths[i];
  }
  const bool is_loop = 10 * usual >= 7 * lengths.size() && 7 * marker.covered >= all_work &&
                       (places.size() - 2) * marker.length >= kLeastRepeatedWork;
  return is_loop ? std::optional(marker) : std::nullopt;
}

// Of the kinds that come equally often, the first stands for all.
std::vector<Marker> MarkersOf(const std::unordered_map<uint64_t, Places>& kinds, size_t all_work) {
  constexpr size_t kMostMarkers = 32;
  std::map<std::pair<size_t, int64_t>, Marker> groups;
  for (const auto& [kind, places] : kinds) {
    std::optional<Marker> marker = MarkerOf(places, all_work);
    if (!marker) continue;
    const auto [group, is_new] =
        groups.try_emplace({places.size(), std::lround(std::log2(marker->length))}, *marker);
    if (is_new) continue;
    marker->votes = ++group->second.votes;
    if (places.front() < group->second.places->front()) group->second = *marker;
  }
  std::vector<Marker> markers;
  markers.reserve(groups.size());
  for (const auto& [key, marker] : groups) markers.push_back(marker);
  std::ranges::stable_sort(markers, std::greater(),
                           [](const Marker& one) { return one.votes * one.covered; });
  markers.resize(std::min(markers.size(), kMostMarkers));
  return markers;
}

// The names in a usual turn, or 0 if the turns are only parts of steps: where they do other things
// by turns, or where more happens every so often, as after the last of a model's layers.
size_t VarietyOf(const Marker& marker, std::span<const WorkToken> work, size_t names) {
  constexpr size_t kMostTurns = 520;
  constexpr size_t kMostLayers = 130;
  constexpr size_t kWarmUpTurns = 2;
  const Places& places = *marker.places;
  const size_t first = places.size() - std::min(places.size(), kMostTurns);
  std::vector<uint32_t> last_turn(names);
  std::vector<uint32_t> varieties, of_usual_turns;
  size_t unlike = 0;
  double last_time_ns = 1;
  for (uint32_t turn = 1; first + turn < places.size(); ++turn) {
    const uint32_t begin = places[first + turn - 1];
    const std::span own = work.subspan(begin, places[first + turn] - begin);
    const auto repeated = static_cast<size_t>(std::ranges::count_if(
        own, [&](const WorkToken& one) { return last_turn[one.name] + 1 == turn; }));
    uint32_t& variety = varieties.emplace_back();
    double time_ns = 0;
    for (const WorkToken& one : own) {
      variety += std::exchange(last_turn[one.name], turn) != turn;
      time_ns += one.duration_ns;
    }
    if (IsAbout(own.size(), marker.length)) of_usual_turns.push_back(variety);
    // One kernel may do any work, so then only its time shows whether that repeats.
    const double ratio = time_ns / std::exchange(last_time_ns, time_ns);
    const bool varies = variety == 1 && (ratio > 1.5 || ratio < 1 / 1.5);
    unlike += turn > kWarmUpTurns && (varies || 10 * repeated < 7 * own.size());
  }
  // Its last turns may be another loop's, which has the same kernel.
  if (of_usual_turns.empty()) return 0;
  const size_t usual = Quantile(of_usual_turns, 0.25);
  const auto richer =
      static_cast<size_t>(std::count_if(varieties.begin() + kWarmUpTurns, varieties.end(),
                                        [&](size_t variety) { return 17 * variety > 20 * usual; }));
  const bool is_part =
      3 * unlike > varieties.size() || (richer >= 2 && richer * kMostLayers >= varieties.size());
  return is_part ? 0 : usual;
}

// The richest loop is the main one, since tuning and set-up repeat few kernels. Its longer periods
// are multiples of the step, as where shapes take turns.
const Marker* Choose(const std::vector<Marker>& markers) {
  const auto richest = std::ranges::max_element(
      markers, {}, [](const Marker& one) { return one.covered * one.variety; });
  if (richest->variety == 0) return nullptr;
  const Marker* best = &*richest;
  for (const Marker& one : markers) {
    if (one.variety == 0 || 5 * one.covered < 4 * richest->covered || !one.Fills(*richest))
      continue;
    if (IsAbout(one.length, best->length) ? one.votes > best->votes : one.length < best->length)
      best = &one;
  }
  return best;
}

std::optional<Loop> FindLoopBy(std::span<const WorkToken> work, bool by_shape) {
  std::unordered_map<uint64_t, Places> kinds;
  for (uint32_t i = 0; i < work.size(); ++i) {
    if (work[i].follows_in_graph) continue;
    kinds[uint64_t{by_shape ? work[i].shape : 0} << 32 | work[i].name].push_back(i);
  }
  std::vector<Marker> markers = MarkersOf(kinds, work.size());
  if (markers.empty()) return std::nullopt;
  const size_t names = std::ranges::max(work, {}, &WorkToken::name).name + 1;
  for (Marker& marker : markers) marker.variety = VarietyOf(marker, work, names);
  const Marker* marker = Choose(markers);
  if (!marker) return std::nullopt;

  const size_t first = (*marker->places)[0];
  const size_t second = (*marker->places)[1];
  Loop loop{.name = work[first].name, .length = marker->length, .variety = marker->variety};
  if (by_shape) loop.shape = work[first].shape;
  while (loop.lead < std::min(first, loop.length - 1) &&
         work[first - loop.lead - 1].name == work[second - loop.lead - 1].name) {
    ++loop.lead;
  }
  return loop;
}

}  // namespace

std::optional<Loop> FindLoop(std::span<const WorkToken> work) {
  const std::optional<Loop> loop = FindLoopBy(work, false);
  return loop ? loop : FindLoopBy(work, true);
}

}  // namespace ridge::timeline
