#pragma once

#include <csignal>
#include <optional>

#include "view/tui/screen.hpp"

namespace ridge::tui {

// The terminal, through ncurses, for the life of the object. A signal that would end the process
// does so once the terminal is restored.
class Terminal {
 public:
  // Throws Error if there is no terminal that will do.
  static void Require();

  Terminal();
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  [[nodiscard]] Size GetSize() const;
  void Draw(const Frame& frame) const;

  // A resize counts as kOtherKey.
  [[nodiscard]] std::optional<Key> PendingKey() const;
  // Waits. Returns nothing if the terminal is gone, or a signal asks the process to end.
  [[nodiscard]] std::optional<Key> NextKey() const;

 private:
  void Draw(const Stretch& stretch) const;

  sigset_t earlier_mask_{};
  bool is_utf8_ = false;
  bool has_colour_ = false;
};

}  // namespace ridge::tui
