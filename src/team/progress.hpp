#pragma once

#include <algorithm>
#include <functional>
#include <utility>

namespace ridge::team {

using ProgressReport = std::function<void(double fraction)>;

// Adds up the work that is done, in bytes.
class Progress {
 public:
  Progress(double total, ProgressReport report) : total_(total), report_(std::move(report)) {}

  void Advance(double bytes) {
    done_ += bytes;
    if (report_) report_(std::min(done_ / total_, 1.0));
  }

 private:
  double total_;
  double done_ = 0;
  ProgressReport report_;
};

}  // namespace ridge::team
