#include "view/export/trace/description.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "base/format.hpp"
#include "base/text.hpp"
#include "store/timeline/call_sites.hpp"

namespace ridge {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

void AddShape(const timeline::Shape& shape, Arguments& arguments) {
  const auto add_extent = [&](std::string_view name, uint32_t x, uint32_t y, uint32_t z) {
    if (x > 0) arguments.push_back({name, Format("[{},{},{}]", x, y, z)});
  };
  add_extent("grid", shape.grid_x, shape.grid_y, shape.grid_z);
  if (shape.grid_x == 0 && shape.work_items > 0) {
    arguments.push_back({"grid_size", static_cast<int64_t>(shape.work_items)});
    arguments.push_back({"workgroup_size", int64_t{shape.block_x}});
  } else {
    add_extent("block", shape.block_x, shape.block_y, shape.block_z);
  }
  for (const auto& [name, count] : {std::pair("shared_bytes", shape.shared_bytes),
                                    {"local_bytes", shape.local_bytes},
                                    {"registers", shape.registers},
                                    {"scalar_registers", shape.scalar_registers},
                                    {"accumulation_registers", shape.accumulation_registers}}) {
    if (count > 0) arguments.push_back({name, int64_t{count}});
  }
}

// Each line is "name: value", or a value by itself.
void AddText(std::string_view text, Arguments& arguments) {
  for (const std::string_view line : Split(text, '\n')) {
    const size_t colon = line.find(": ");
    const std::string_view name = colon == line.npos ? "detail" : line.substr(0, colon);
    const std::string_view value = colon == line.npos ? line : line.substr(colon + 2);
    if (value.empty()) continue;
    if (const std::optional<int64_t> integer = ParseInteger(value)) {
      arguments.push_back({name, *integer});
    } else if (const auto number = ParseNumber(value); number && value.find('.') != value.npos) {
      arguments.push_back({name, *number});
    } else {
      arguments.push_back({name, std::string(value)});
    }
  }
}

}  // namespace

void AddCommonArguments(const timeline::Tables& tables, const Event& event, Arguments& arguments) {
  if (event.kind == EventKind::kKernel) {
    AddShape(tables.Shapes()[event.detail], arguments);
  } else if (event.detail != 0) {
    AddText(tables.Names()[event.detail], arguments);
  }
  if (event.stack != 0) {
    const bool has_ranges = IsGpuWork(event.kind) || IsApiCall(event.kind);
    arguments.push_back(
        {has_ranges ? "ranges" : "stack", Join(tables.NamesOfStack(event.stack), " > ")});
  }
  if (std::string line = LineOf(tables, event.site); !line.empty())
    arguments.push_back({"line", std::move(line)});
  for (const auto& [name, flag] : {std::pair("pageable", timeline::kPageable),
                                   {"graph_node", timeline::kGraphNode},
                                   {"unfinished", timeline::kUnfinished},
                                   {"duration_is_estimate", timeline::kEstimated},
                                   {"disturbed_by_counting", timeline::kDisturbed},
                                   {"preempted", timeline::kPreempted},
                                   {"is_frame", timeline::kFrame},
                                   {"is_operator", timeline::kOperatorCall}}) {
    if (event.flags & flag) arguments.push_back({name, int64_t{1}});
  }
}

void AddOwnArguments(const Event& event, Arguments& arguments) {
  const bool has_size = event.kind == EventKind::kCopy || event.kind == EventKind::kFill ||
                        event.kind == EventKind::kAllocate || event.kind == EventKind::kFree;
  if (has_size && event.value > 0 && event.value < 0x1p63) {
    arguments.push_back({"bytes", static_cast<int64_t>(event.value)});
  }
}

std::vector<std::string> ProcessLabels(const timeline::Tables& tables) {
  const bool is_job = std::ranges::any_of(tables.Processes(), &timeline::Process::rank);
  std::vector<std::string> labels;
  for (const timeline::Process& process : tables.Processes()) {
    const std::string name = process.name.empty() ? "Process" : process.name;
    labels.push_back(is_job ? Format("{} (rank {})", name, process.rank) : name);
  }
  return labels;
}

std::vector<uint32_t> TrackPositions(const timeline::Tables& tables) {
  const auto key = [&](uint32_t number) {
    const timeline::Track& track = tables.Tracks()[number];
    const timeline::Process& process = tables.Processes()[track.process];
    const bool is_of_thread = track.kind == TrackKind::kScheduling;
    const int section = track.kind == TrackKind::kQueue
                            ? -1
                            : static_cast<int>(is_of_thread ? TrackKind::kThread : track.kind);
    return std::tuple(process.rank, process.pid, section, track.gpu, track.id, track.kind, number);
  };
  std::vector<uint32_t> order(tables.Tracks().size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, key);
  std::vector<uint32_t> positions(order.size());
  for (uint32_t i = 0; i < order.size(); ++i) positions[order[i]] = i;
  return positions;
}

}  // namespace ridge
