#pragma once

#include <string>
#include <vector>

#include "support/paths.hpp"

namespace ridge::test {

// `ridge analyze --tui` in an 80x24 pane of a tmux server of its own.
class Tmux {
 public:
  // `setup` is shell code to run first.
  explicit Tmux(const std::vector<std::string>& options, const std::string& setup = "");
  ~Tmux();
  Tmux(const Tmux&) = delete;
  Tmux& operator=(const Tmux&) = delete;

  static bool IsInstalled();

  // Any tmux command. Returns its output.
  std::string Run(std::vector<std::string> command) const;

  // Sends keys, by tmux's names, and returns the screen once it has `text` and has come to rest.
  std::string Press(std::vector<std::string> keys, const std::string& text) const;
  std::string Await(const std::string& text) const;
  void Resize(int columns, int rows) const;

  void Signal(int signal) const;
  // Waits for Ridge to end, and returns its status as a shell gives it.
  [[nodiscard]] int Status() const;
  // Once it has: whether the terminal's modes, screen and cursor are as they were before.
  [[nodiscard]] bool IsRestored() const;

 private:
  [[nodiscard]] std::string AwaitFile(const std::string& name) const;

  TempFolder folder_;
};

}  // namespace ridge::test
