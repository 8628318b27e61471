#pragma once

#include <optional>
#include <vector>

#include "analysis/code/code_report.hpp"
#include "analysis/code/source_text.hpp"
#include "isa/source_lines.hpp"
#include "tables/results/results.hpp"

// The results of `ridge isa`, which docs/isa.md describes.
namespace ridge::tables {

struct CodeDocument {
  const CodeReport* report;
  bool with_listing = false;
  SourceText* source = nullptr;  // If set, listings hold the text of their lines and those nearby.
  const CodeReport* baseline = nullptr;
  bool with_paths = true;  // Or else the names of source files alone, for sharing.
};

Shape<CodeDocument> CodeShape();

// The rest is shared by its parts.

struct InspectedFunction {
  const FunctionReport* report;
  std::vector<isa::SourceLine> lines;
};

Shape<InspectedFunction> FunctionShape();
Shape<InspectedFunction> ListingShape();

inline double OrUnknown(std::optional<uint32_t> number) { return number ? *number : kUnknown; }

// A pointer that is never null, so that its fields are always there.
template <typename T, typename V>
auto Through(const V* T::*pointer) {
  return [pointer](const T& own) -> const V& { return *(own.*pointer); };
}

// A member that is null where it is isa::kNone.
template <typename T>
auto IndexOrUnknown(uint32_t T::*index) {
  return [index](const T& own) { return own.*index == isa::kNone ? kUnknown : own.*index; };
}

}  // namespace ridge::tables
