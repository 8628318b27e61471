#pragma once

#include <string>
#include <vector>

#include "analysis/kernels/roofline.hpp"
#include "cli/shell/options.hpp"

namespace ridge {

// The options that say what a roofline shows.
class RooflineChoice {
 public:
  void Declare(Options& options);

  [[nodiscard]] bool IsGiven() const;
  // Throws UsageError for an unknown level or type.
  [[nodiscard]] RooflineOptions Get() const;

 private:
  std::string sort_;
  std::vector<std::string> levels_;
  std::vector<std::string> data_types_;
};

}  // namespace ridge
