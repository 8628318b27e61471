#pragma once

#include <bitset>
#include <cstdint>
#include <vector>

#include "record/records.hpp"

namespace ridge::collector {

using PassSet = std::bitset<record::kMostPasses>;

// What counting a launch showed. A number that its passes did not read is NaN.
struct Finding {
  PassSet passes;
  double instructions = 0;
  double duration_ns = 0;
};

// What has been counted of launches that look the same from outside. They may still be several
// kinds of work, which only findings reveal. Which kind the next launch is cannot be known, so a
// pass that one kind lacks is asked of several launches.
class Tally {
 public:
  // `now` is the number of launches in the context so far.
  void Observe(uint64_t now);
  void Attempt(const PassSet& passes);
  // Returns whether the finding is of a kind not seen before.
  bool Add(const Finding& finding);
  // The time of an uncounted launch. Many that no finding explains call for another survey.
  void AddTime(double duration_ns);

  // The passes of a kind with the same instruction count and time, if there is one.
  [[nodiscard]] PassSet PassesOfTwin(const Finding& finding) const;
  [[nodiscard]] const PassSet& Attempted() const { return attempted_; }
  // Which of `all` are still to be counted. Kinds that take less GPU time than given do not count.
  [[nodiscard]] PassSet Missing(const PassSet& all, double least_time_ns) const;
  // Whether more launches should be counted, in any pass, to see if they do the same work.
  [[nodiscard]] bool WantsSurvey() const;

  // Whether its launches come so close together that counting more of them costs little.
  [[nodiscard]] bool IsTight() const;
  [[nodiscard]] uint64_t Launches() const { return launches_; }
  [[nodiscard]] uint64_t LastSeen() const { return last_seen_; }
  [[nodiscard]] size_t KindCount() const { return kinds_.size(); }
  // Of the findings; 0 until one has a time.
  [[nodiscard]] double MeanDuration() const { return findings_ > 0 ? found_ns_ / findings_ : 0; }

 private:
  struct Kind {
    Finding first;  // With the passes of all.
    uint32_t findings = 0;
  };

  static bool Resembles(const Finding& finding, const Kind& kind);
  [[nodiscard]] uint32_t SurveySize() const;
  // How often a pass is worth trying in order to catch a launch of this kind.
  [[nodiscard]] uint32_t TriesFor(const Kind& kind) const;

  uint64_t launches_ = 0;
  uint64_t first_seen_ = 0;
  uint64_t last_seen_ = 0;

  PassSet attempted_;
  std::vector<uint8_t> tries_;  // By pass.
  uint32_t surveyed_ = 0;
  uint64_t launches_at_last_new_pass_ = 0;

  std::vector<Kind> kinds_;
  uint32_t findings_ = 0;
  double found_ns_ = 0;

  double timed_ns_ = 0;
  double unexplained_ns_ = 0;
  uint64_t unexplained_ = 0;
  uint64_t unexplained_limit_ = 4;
};

}  // namespace ridge::collector
