#pragma once

#include <string>

#include "analysis/code/code_report.hpp"
#include "view/text/code/source_text.hpp"

// The JSON of `ridge isa`, which docs/isa.md describes.
namespace ridge {

struct CodeJsonOptions {
  bool with_listing = false;
  SourceText* source = nullptr;  // If set, listings hold the text of their lines and those nearby.
  const CodeReport* baseline = nullptr;
  bool with_paths = true;  // Or else the names of source files alone, for sharing.
};

std::string CodeJson(const CodeReport& report, const CodeJsonOptions& options);

}  // namespace ridge
