#include "collect/job/guest.hpp"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <utility>

#include "record/codec.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {

using record::Message;
using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

Guest::Guest(const std::filesystem::path& spool, uint64_t number, TraceRecorder& recorder,
             CallStacks& stacks)
    : spool_(spool),
      number_(number),
      recorder_(recorder),
      stacks_(stacks),
      translation_(recorder.GetTables()) {}

size_t Guest::Drain() {
  const size_t size = spool_.Drain([&](Message type, std::string_view bytes) {
    try {
      Take(type, bytes);
    } catch (const Error&) {
      recorder_.CountDropped(1);  // The program has written over its spool.
    }
  });
  const uint64_t dropped = spool_.Dropped();
  recorder_.CountDropped(dropped - std::exchange(counted_dropped_, dropped));
  return size;
}

// Each test alone can mislead: the process may be in a container, or the file on a network.
bool Guest::HasEnded() const {
  return pid_ > 0 && kill(pid_, 0) != 0 && errno == ESRCH && !spool_.HasWriter();
}

void Guest::Take(Message type, std::string_view bytes) {
  if (type == Message::kDefinitions) return TakeDefinitions(bytes);
  if (type == Message::kMappings) return TakeMappings(bytes);
  if (type == Message::kSourceFrame) return TakeFrame(record::Decode<record::SourceFrame>(bytes));
  if (type == Message::kLog && !logged_)
    logged_ = record::Decode<record::ProcessLog>(bytes).process;
  if (type == Message::kLog && logged_) return recorder_.AddLog(logged_->Guest(0), bytes);
  Event event;
  if (bytes.size() < sizeof event) throw Error("an event is cut off");
  std::memcpy(&event, bytes.data(), sizeof event);
  if (!translation_.Apply(event)) throw Error("an event refers to a missing record");
  if (type == Message::kWait) return TakeWait(event, bytes.substr(sizeof event));
  TakeEvent(type, event);
}

std::string Guest::ThreadName(uint64_t thread_id) const {
  std::string name;
  std::getline(std::ifstream(Format("/proc/{}/task/{}/comm", pid_, thread_id)), name);
  return name;
}

void Guest::TakeDefinitions(std::string_view bytes) {
  auto definitions = record::Decode<record::TraceDefinitions>(bytes);
  for (timeline::Process& process : definitions.processes) {
    pid_ = process.pid;
    recorder_.NameProcess(pid_, process.name, process.rank);
    process = recorder_.GetTables().Processes()[recorder_.Process(pid_)];
  }
  for (timeline::Track& track : definitions.tracks) {
    if (track.kind != TrackKind::kThread) continue;
    track.name = recorder_.StoredThreadName(track.name.empty() ? ThreadName(track.id) : track.name);
  }
  for (std::string& name : definitions.names) name = KernelNameFromSymbol(name);
  if (definitions.omits_gpu_work) recorder_.NoteOmittedWork();
  translation_.Add(definitions);
}

void Guest::TakeFrame(record::SourceFrame frame) {
  translation_.AddStack(frame.parent, [&](uint32_t parent) {
    frame.parent = parent;
    return stacks_.Frames().Add(frame);
  });
}

void Guest::TakeMappings(std::string_view text) {
  for (const char character : text) {
    if (character == '\n') {
      stacks_.AddMapping(pid_, std::exchange(mapping_line_, ""));
    } else {
      mapping_line_ += character;
    }
  }
}

void Guest::TakeWait(Event wait, std::string_view callers) {
  if (!recorder_.Wants(pid_, wait)) return;
  std::vector<uint64_t> addresses(callers.size() / sizeof(uint64_t));
  callers.copy(reinterpret_cast<char*>(addresses.data()), addresses.size() * sizeof(uint64_t));
  const auto [thread, is_new] = waiting_threads_.try_emplace(std::exchange(wait.flow, 0));
  if (is_new) {
    thread->second = recorder_.Track(TrackKind::kThread, pid_, static_cast<int32_t>(thread->first),
                                     ThreadName(thread->first));
  }
  wait.track = thread->second;
  wait.name = recorder_.GetTables().AddName(wait.kind == EventKind::kLockWait ? "Mutex wait"
                                                                              : "Condition wait");
  wait.stack = stacks_.OfReturnAddresses(pid_, addresses);
  recorder_.Add(wait);
}

void Guest::TakeEvent(Message type, Event event) {
  switch (type) {
    case Message::kEvent:
      // Each library numbers its own launches.
      if (event.flow != 0) event.flow += number_ << 48;
      return recorder_.Add(event);
    case Message::kOpenRange:
      open_ranges_[event.flow] = event;
      return recorder_.CountRange(event, +1, event.begin_ns);
    case Message::kCloseRange:
      if (const auto range = open_ranges_.extract(event.flow)) {
        CloseRange(range.mapped(), event.begin_ns);
      }
      return;
    case Message::kAllocate:
    case Message::kFree:
      return TakeMemoryChange(type, event);
    case Message::kStart:
    case Message::kStop:
      return recorder_.SetOpenByProgram(pid_, type == Message::kStart, event.begin_ns);
    default:
      throw Error("a message is of no known kind");
  }
}

void Guest::CloseRange(Event range, int64_t end_ns) {
  range.duration_ns = std::max<int64_t>(0, end_ns - range.begin_ns);
  range.flow = 0;
  recorder_.CountRange(range, -1, range.End());
  recorder_.Add(range);
}

void Guest::TakeMemoryChange(Message type, Event event) {
  Memory& memory = memories_[event.track];
  const uint64_t address = std::exchange(event.flow, 0);
  const auto earlier = memory.blocks.extract(address);
  if (earlier) memory.bytes -= earlier.mapped();
  if (type == Message::kAllocate) {
    memory.bytes += memory.blocks[address] = event.value;
    event.kind = EventKind::kAllocate;
  } else {
    if (!earlier) return;
    event.value = earlier.mapped();
    event.kind = EventKind::kFree;
  }
  event.name = recorder_.GetTables().AddName(type == Message::kAllocate ? "Allocate" : "Free");
  recorder_.Add(event);
  ShowLevel(event.track, memory, event.begin_ns);
}

// Levels must stay in the order in which they were added up.
void Guest::ShowLevel(uint32_t track, Memory& memory, int64_t time_ns) {
  memory.shown_ns = std::max(memory.shown_ns + 1, time_ns);
  recorder_.Add({.begin_ns = memory.shown_ns,
                 .value = memory.bytes,
                 .track = track,
                 .kind = EventKind::kCounter});
}

void Guest::RepeatLevels(int64_t now_ns) {
  // For a time so long ago that no earlier change is still on its way.
  constexpr int64_t kSettledNs = 500'000'000;
  for (auto& [track, memory] : memories_) {
    if (now_ns - memory.shown_ns > 2 * kSettledNs) ShowLevel(track, memory, now_ns - kSettledNs);
  }
}

void Guest::Finish(int64_t now_ns) {
  for (auto& [handle, range] : std::exchange(open_ranges_, {})) {
    range.flags |= timeline::kUnfinished;
    CloseRange(range, now_ns);
  }
}

}  // namespace ridge::collect
