#pragma once

#include <cstdint>
#include <vector>

#include "select/launch_classifier.hpp"

namespace ridge::collector {

// How often launches that look the same from outside have come, and been counted.
class Tally {
 public:
  // `now` is the number of launches in the context so far.
  void Observe(uint64_t now);
  void Attempt(const PassSet& passes, uint8_t readings);
  void Withdraw(const PassSet& passes);
  // Many launches that resemble no counted one call for another survey.
  void AddTime(double duration_ns, bool is_explained);

  [[nodiscard]] const PassSet& Done() const { return done_; }
  // The first such, among one or more passes.
  [[nodiscard]] size_t LeastTried(const PassSet& passes) const;
  // Which class the next launch is of cannot be known, so a pass that one lacks is asked of several
  // launches. These are the passes still worth a try for a class with such shares of them.
  [[nodiscard]] PassSet WorthRetrying(const LaunchClass& group, double share_of_launches,
                                      double share_of_time) const;
  // Whether more launches should be counted, in any pass, to see if they do the same work.
  [[nodiscard]] bool WantsSurvey() const;

  // Whether its launches come so close together that counting more of them costs little.
  [[nodiscard]] bool IsTight() const;
  [[nodiscard]] uint64_t Launches() const { return launches_; }
  [[nodiscard]] uint64_t LastSeen() const { return last_seen_; }
  // 0 until a launch has a time.
  [[nodiscard]] double MeanDuration() const { return timed_ > 0 ? timed_ns_ / timed_ : 0; }

 private:
  uint64_t launches_ = 0;
  uint64_t first_seen_ = 0;
  uint64_t last_seen_ = 0;

  PassSet done_;
  std::vector<uint32_t> tries_;  // By pass.
  uint32_t surveyed_ = 0;
  uint64_t launches_at_last_new_pass_ = 0;

  double timed_ = 0;
  double timed_ns_ = 0;
  double unexplained_ns_ = 0;
  uint64_t unexplained_ = 0;
  uint64_t unexplained_limit_ = 4;
};

}  // namespace ridge::collector
