#pragma once

#include "core/selector.hpp"
#include "counting/policy.hpp"
#include "record/session.hpp"

// What a session knows, as the counting policy takes it.
namespace ridge::collector {

inline constexpr const char* kOverBudgetMessage =
    "Counting was cut short by --counting-budget; raise it to get more.";

Terms TermsOf(const record::Settings& settings, const Costs& costs);

inline Request RequestOf(const Candidate& candidate) {
  return {.key = WorkKey::Of(candidate.launch),
          .buffers = candidate.launch.buffers_hash,
          .is_picked = candidate.demand == Demand::kCount,
          .is_product = candidate.kernel->is_product};
}

}  // namespace ridge::collector
