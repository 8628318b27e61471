#pragma once

#include <cstdint>
#include <vector>

#include "store/timeline/tables.hpp"

namespace ridge::timeline {

// Brings the numbers of one source, a guest or a rank, into tables that several share.
class Translation {
 public:
  explicit Translation(Tables& tables) : tables_(tables) {}

  // Takes the source's next piece. Throws Error if it refers to something that is not defined.
  void Add(const record::TraceDefinitions& definitions);
  // For the source's next stack, where the caller makes it. `make` is given the parent's number.
  void AddStack(uint32_t parent, const auto& make) {
    stacks_.push_back(make(parent < stacks_.size() ? stacks_[parent] : 0));
  }
  // False if the event refers to something that is not defined.
  [[nodiscard]] bool Apply(Event& event) const {
    const std::vector<uint32_t>& details = event.kind == EventKind::kKernel ? shapes_ : names_;
    if (event.track >= tracks_.size() || event.name >= names_.size() ||
        event.stack >= stacks_.size() || event.site >= stacks_.size() ||
        event.detail >= details.size()) {
      return false;
    }
    event.track = tracks_[event.track];
    event.thread = event.thread - 1 < tracks_.size() ? tracks_[event.thread - 1] + 1 : 0;
    event.name = names_[event.name];
    event.stack = stacks_[event.stack];
    event.site = stacks_[event.site];
    event.detail = details[event.detail];
    return true;
  }

 private:
  Tables& tables_;
  std::vector<uint32_t> names_ = {0};
  std::vector<uint32_t> stacks_ = {0};
  std::vector<uint32_t> shapes_ = {0};
  std::vector<uint32_t> processes_;
  std::vector<uint32_t> tracks_;
};

}  // namespace ridge::timeline
