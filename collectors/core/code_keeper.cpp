#include "core/code_keeper.hpp"

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "record/hash.hpp"

namespace ridge::collector {

uint64_t CodeKeeper::Hold(std::string_view image) {
  const uint64_t id = record::Hash(image);
  if (!is_wanted_ || image.size() > record::kLargestCodeObject) return id;
  const std::lock_guard lock(mutex_);
  if (kept_.contains(id) || held_.contains(id)) return id;
  MakeRoomFor(image.size());
  held_.emplace(id, image);
  held_bytes_ += image.size();
  return id;
}

// The largest go first: they are libraries', and the user's own are small.
void CodeKeeper::MakeRoomFor(size_t bytes) {
  while (held_bytes_ + bytes > record::kLargestCodeObject) {
    const auto largest =
        std::ranges::max_element(held_, {}, [](const auto& entry) { return entry.second.size(); });
    held_bytes_ -= largest->second.size();
    held_.erase(largest);
  }
}

void CodeKeeper::Keep(uint64_t id, std::string_view kernel_symbol) {
  if (!is_wanted_) return;
  const std::lock_guard lock(mutex_);
  if (auto object = held_.extract(id)) {
    held_bytes_ -= object.mapped().size();
    unwritten_.insert(std::move(object));
    kept_.insert(id);
  }
  if (kept_.contains(id)) {
    recorder_.AddCodeObject({id, {std::string(kernel_symbol)}});
  } else {
    NoteTooMuch();
  }
}

void CodeKeeper::Flush() {
  std::unique_lock lock(mutex_);
  const std::map<uint64_t, std::string> objects = std::exchange(unwritten_, {});
  lock.unlock();
  try {
    for (const auto& [id, image] : objects) {
      if (!writer_.Store(id, image)) NoteTooMuch();
    }
  } catch (const Error& error) {
    recorder_.AddNote("code_not_kept",
                      Format("Some kernels' code was not kept: {}.", error.what()));
  }
}

void CodeKeeper::NoteTooMuch() { recorder_.AddNote("code_not_kept", record::kCodeNotKeptMessage); }

}  // namespace ridge::collector
