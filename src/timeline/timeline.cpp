#include "timeline/timeline.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include <unistd.h>

#include "base/error.hpp"
#include "timeline/merge.hpp"

namespace ridge::timeline {
namespace {

// Sorted runs of events in a file that has no name.
class Spill {
 public:
  void Add(std::span<const Event> sorted) {
    constexpr size_t kPieceEvents = 2048;
    if (!file_) Open();
    if (std::fwrite(sorted.data(), sizeof(Event), sorted.size(), file_.get()) < sorted.size()) {
      Fail();
    }
    for (size_t first = 0; first < sorted.size(); first += kPieceEvents) {
      const size_t count = std::min(kPieceEvents, sorted.size() - first);
      pieces_.push_back({sorted[first].begin_ns,
                         [this, place = count_ + first, count] { return Load(place, count); }});
    }
    count_ += sorted.size();
  }

  [[nodiscard]] bool IsEmpty() const { return count_ == 0; }
  std::vector<SortedPiece> TakePieces() { return std::move(pieces_); }

 private:
  [[noreturn]] static void Fail() {
    throw Error("cannot sort the trace in a temporary file: {}; set TMPDIR", std::strerror(errno));
  }

  void Open() {
    std::error_code unset;
    std::string path = std::filesystem::temp_directory_path(unset) / "ridge-XXXXXX";
    const int descriptor = unset ? -1 : mkstemp(path.data());
    if (descriptor < 0) Fail();
    unlink(path.c_str());
    file_.reset(fdopen(descriptor, "w+b"));
    if (!file_) Fail();
  }

  [[nodiscard]] std::vector<Event> Load(size_t place, size_t count) const {
    std::vector<Event> events(count);
    if (fseeko(file_.get(), static_cast<off_t>(place * sizeof(Event)), SEEK_SET) != 0 ||
        std::fread(events.data(), sizeof(Event), count, file_.get()) < count) {
      Fail();
    }
    return events;
  }

  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_{nullptr, std::fclose};
  size_t count_ = 0;
  std::vector<SortedPiece> pieces_;
};

}  // namespace

void Timeline::ReadInOrder(const Window& window, const EventSink& sink) const {
  constexpr size_t kMostInMemory = size_t{1} << 19;
  std::vector<Event> held;
  Spill spill;
  const auto sort = [&] {
    std::ranges::stable_sort(held, [](auto& a, auto& b) { return ComesBefore(a, b); });
  };
  Read(window, [&](std::span<const Event> events) {
    for (const Event& event : events) {
      held.push_back(event);
      if (held.size() < kMostInMemory) continue;
      sort();
      spill.Add(held);
      held.clear();
    }
  });
  sort();
  if (spill.IsEmpty()) {
    if (!held.empty()) sink(held);
    return;
  }
  spill.Add(std::exchange(held, {}));
  MergeInOrder(spill.TakePieces(), sink);
}

}  // namespace ridge::timeline
