#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "base/file.hpp"

namespace ridge {

// The right to write one output, which ends with the object or its process.
//
// It needs no locks of the file system, which clusters often lack or keep to each node. A writer
// makes a file of its own beside the output, and goes on only if it then sees no living rival's.
// On its own machine it can tell who lives; others see it renew the file's time.
class WriteClaim {
 public:
  // The ranks of one job may write to one output together.
  struct Share {
    std::string job;  // The same in all of them, and empty for a process that is alone.
    int rank = 0;
  };

  // Makes the folders on the way, and clears away what killed writers left. Throws Error if
  // another process is writing `target`, or nobody can.
  WriteClaim(const std::filesystem::path& target, const Share& share);
  explicit WriteClaim(const std::filesystem::path& target) : WriteClaim(target, {}) {}
  // Removes the folders that it made, if they are empty.
  ~WriteClaim();
  WriteClaim(const WriteClaim&) = delete;
  WriteClaim& operator=(const WriteClaim&) = delete;

  // Throws Error if the claim has lapsed, as when this process stood still for long.
  void Confirm() const;

  // As the function of that name, for the claimed target.
  void Publish(IfExists if_exists,
               const std::function<void(const std::filesystem::path&)>& write) const;

  // Names the process that has claimed as this job's rank 0; empty if none has.
  [[nodiscard]] std::string MarkOfRankZero() const;
  // Whether the process that was so named still writes the target.
  [[nodiscard]] bool IsHeldBy(const std::string& mark) const;

 private:
  class Ticket;

  std::filesystem::path target_;
  Share share_;
  std::unique_ptr<Ticket> ticket_;
};

// Throws the Error for a target that another process is writing.
[[noreturn]] void RefuseSecondWriter(const std::filesystem::path& target);

}  // namespace ridge
