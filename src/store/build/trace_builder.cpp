#include "store/build/trace_builder.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "base/text.hpp"
#include "select/kernel_symbol.hpp"
#include "store/build/limits.hpp"
#include "store/build/nested_sites.hpp"
#include "store/timeline/event_store.hpp"
#include "store/timeline/harmless_names.hpp"
#include "store/workload/harmless.hpp"

namespace ridge {

using timeline::Event;

constexpr uint32_t kUndefined = UINT32_MAX;

class TraceBuilder::Stored : public timeline::Timeline {
 public:
  void ReadInOrder(const timeline::Window& window, const timeline::EventSink& sink) const override {
    events_.ReadInOrder(window, [&](std::span<const Event> stored) {
      std::vector<Event> events(stored.begin(), stored.end());
      for (Event& event : events) {
        event.track = tracks_[event.track];
        const uint32_t thread = event.thread == 0 ? kUndefined : tracks_[event.thread - 1];
        event.thread = thread == kUndefined ? 0 : thread + 1;
        if (sites_) sites_->Apply(event);
      }
      sink(events);
    });
  }

 private:
  friend TraceBuilder;

  timeline::EventStore events_;
  std::vector<uint32_t> tracks_;  // What each reserved number stands for.
  std::optional<NestedSites> sites_;
};

TraceBuilder::TraceBuilder(Privacy privacy)
    : privacy_(privacy), stored_(std::make_unique<Stored>()) {}
TraceBuilder::~TraceBuilder() = default;

timeline::Tables& TraceBuilder::GetTables() { return stored_->tables_; }
timeline::Facts& TraceBuilder::GetFacts() { return stored_->facts_; }

void TraceBuilder::AddNotes(const std::vector<Note>& notes) {
  for (const auto& [code, message] : notes) {
    GetTables().AddNote(
        {code, privacy_ == Privacy::kShared ? WithoutHostsInPaths(message, hosts_) : message});
  }
}

bool TraceBuilder::KeepsArgument(std::string_view name, std::string_view value) const {
  return privacy_ == Privacy::kWithPrivate || IsHarmlessEventArgument(name, value);
}

uint32_t TraceBuilder::TextWithin(size_t& used_bytes, std::string_view text) {
  constexpr size_t kBytesPerEntry = 100;
  timeline::Tables& tables = GetTables();
  if (used_bytes > limits::kTraceTextBytes) {
    const std::optional<uint32_t> known = tables.FindName(text);
    lost_texts_ += !known;
    return known.value_or(0);
  }
  const size_t count = tables.Names().size();
  const uint32_t number = tables.AddName(text);
  if (number == count) used_bytes += text.size() + kBytesPerEntry;
  return number;
}

uint32_t TraceBuilder::Name(std::string_view text) { return TextWithin(name_bytes_, text); }
uint32_t TraceBuilder::Detail(std::string_view text) { return TextWithin(detail_bytes_, text); }

uint32_t TraceBuilder::KernelName(std::string_view symbol) {
  const auto [entry, is_new] = kernel_names_.try_emplace(Name(symbol));
  if (!is_new) return entry->second;
  const std::string name = entry->first == 0 ? "" : KernelNameFromSymbol(symbol);
  return entry->second = GetTables().AddName(name.empty() ? "(unnamed kernel)" : name);
}

uint32_t TraceBuilder::Frame(timeline::StackFrame frame, std::string_view file) {
  if (!file.empty()) frame.file = Name(files_.NameOf(file));
  const auto [entry, is_new] = frame_numbers_.try_emplace(frame, frames_.size() + 1);
  if (is_new) frames_.push_back(frame);
  return entry->second;
}

uint32_t TraceBuilder::ReserveTrack() {
  if (is_used_.size() == limits::kTraceTracks) {
    throw Error("the trace has more than the limit of {} tracks", limits::kTraceTracks);
  }
  is_used_.push_back(false);
  stored_->tracks_.push_back(kUndefined);
  return static_cast<uint32_t>(is_used_.size() - 1);
}

void TraceBuilder::DefineTrack(uint32_t reserved, timeline::Process process,
                               timeline::Track track) {
  if (!is_used_[reserved]) return;
  if (privacy_ == Privacy::kShared) {
    process.name = HarmlessForeignProcessName(process.name, hosts_);
    track.name = timeline::HarmlessNameOf(track, hosts_);
  }
  track.process = GetTables().AddProcess(process);
  stored_->tracks_[reserved] = GetTables().AddTrack(track);
}

bool TraceBuilder::HasSoundTimes(const Event& event) {
  return event.begin_ns >= 0 && event.duration_ns >= 0 &&
         event.duration_ns <= limits::kLatestNs - event.begin_ns;
}

bool TraceBuilder::Add(const Event& event) {
  if (!HasSoundTimes(event)) return false;
  timeline::Window& span = GetFacts().span;
  if (event_count_++ == ended_count_) span = timeline::kNoTime;
  span.Widen(event.begin_ns, event.End());
  is_used_[event.track] = true;
  kernel_count_ += event.kind == timeline::EventKind::kKernel;
  stored_->events_.Add(event);
  return true;
}

bool TraceBuilder::EndRank() {
  const int64_t base_ns = std::exchange(base_ns_, 0);
  if (std::exchange(ended_count_, event_count_) == event_count_) return false;
  ranks_.emplace_back(std::exchange(GetFacts().span, {0, 0}), std::max<int64_t>(base_ns, 0));
  stored_->events_.EndPart();
  return true;
}

// A file that breaks off lacks its base time, which the ranks of a job nearly always share.
std::vector<timeline::Window> TraceBuilder::AlignRanks() {
  int64_t usual_ns = 0;
  for (const auto& [span, base_ns] : ranks_) usual_ns = std::max(usual_ns, base_ns);
  std::vector<timeline::Window> spans;
  for (auto& [span, base_ns] : ranks_) {
    const int64_t shift_ns = base_ns == 0 && span.begin_ns < usual_ns / 2 ? usual_ns : base_ns;
    if (shift_ns <= limits::kLatestNs - span.end_ns) {
      stored_->events_.ShiftPart(spans.size(), shift_ns);
      span = {span.begin_ns + shift_ns, span.end_ns + shift_ns};
    }
    spans.push_back(span);
  }
  return spans;
}

std::shared_ptr<const timeline::Timeline> TraceBuilder::Finish() && {
  EndRank();
  if (!IsEmpty()) GetFacts().span = timeline::kNoTime;
  for (const auto& [span, base_ns] : ranks_) GetFacts().span.Widen(span.begin_ns, span.end_ns);
  if (lost_texts_ > 0) {
    GetTables().AddNote({"too_much_text",
                         Format("The trace has over {} MiB of different names or arguments; those "
                                "of {} are left out.",
                                limits::kTraceTextBytes >> 20, Count(lost_texts_, "later event"))});
  }
  stored_->events_.Seal();
  if (!frames_.empty()) {
    NestedSites sites(GetTables(), frames_);
    stored_->ForEachInOrder({}, [&](const Event& event) { sites.Learn(event); });
    stored_->sites_.emplace(std::move(sites));
  }
  return std::move(stored_);
}

bool IsWaitingCall(std::string_view function) {
  return function.find("Synchronize") != std::string_view::npos ||
         function.starts_with("hsa_signal_wait") || function.starts_with("hsa_amd_signal_wait");
}

}  // namespace ridge
