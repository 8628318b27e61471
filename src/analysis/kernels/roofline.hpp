#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/catalog.hpp"
#include "metrics/estimate.hpp"

namespace ridge {

struct Analysis;

struct Ceiling {
  std::string name;       // "hbm", "matrix_fp16".
  std::string data_type;  // Empty for a memory level.
  std::string label;
  std::string unit;
  double value = 0;
  bool is_measured = false;

  [[nodiscard]] std::string_view Source() const { return is_measured ? "measured" : "data_sheet"; }
};

// The operations of one data type in a kernel or dispatch. Every figure is a total.
struct RooflinePoint {
  size_t kernel = 0;                // Into Analysis::kernels.
  std::optional<int64_t> dispatch;  // Its id, where points are per dispatch.
  std::string data_type;
  double operations =
      0;  // kUnknown in the one point of a kernel whose operations were not counted.
  double matrix_operations = 0;  // The part of them that ran on matrix units.
  std::vector<double> bytes;     // For each of Roofline::levels; kUnknown where not collected.
  double duration_ns = 0;
  std::string compute_ceiling;  // The name of the one that it runs under; empty if that is unknown.
  // The roof that it is closest to, and how close.
  std::string bound_by;
  double percent_of_roof = kUnknown;
  bool is_drawn = false;             // It is a main type of its kernel, or one that was asked for.
  std::optional<Estimate> estimate;  // That of its least certain total.
  // What `operations` would be if the launches that no count describes did none, and if they ran at
  // the ceilings. The second is kUnknown if one of those is.
  double operations_low = 0;
  double operations_high = 0;

  [[nodiscard]] bool IsExtrapolated() const {
    return !std::isnan(operations) && operations_low != operations_high;
  }
};

struct UnplacedKernel {
  size_t kernel = 0;
  std::string reason;
};

struct Roofline {
  std::vector<std::string> levels;  // "hbm", "l2", ...
  std::vector<Ceiling> ceilings;
  std::vector<RooflinePoint> points;  // Longest-running first.
  std::vector<UnplacedKernel> unplaced;
  std::vector<std::string> data_types;  // Those that were asked for; empty for those in use.

  [[nodiscard]] const Ceiling* Find(std::string_view name) const;
};

struct RooflineOptions {
  std::vector<std::string> levels;      // Empty: all.
  std::vector<std::string> data_types;  // Empty: those that the kernels use.
  bool per_dispatch = false;
};

inline constexpr size_t kMostDispatchPoints = 1000;

// Places every selected kernel, or the kMostDispatchPoints longest dispatches.
Roofline MakeRoofline(const Catalog& catalog, const Analysis& analysis,
                      const RooflineOptions& options);

}  // namespace ridge
