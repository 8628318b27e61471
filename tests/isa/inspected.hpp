#pragma once

#include <string>
#include <vector>

#include "base/file.hpp"
#include "isa/inspection.hpp"
#include "isa/rules.hpp"
#include "isa/source_lines.hpp"
#include "support/analysis_helpers.hpp"
#include "support/paths.hpp"

// Writing synthetic code, and inspecting it.
namespace ridge::isa {

inline Device Chip(const std::string& arch) { return test::BuiltInCatalog().DeviceOfArch(arch); }

struct Inspected : Inspection {
  explicit Inspected(const std::string& text, const std::string& arch = "gfx942")
      : module(ReadModule(text, "text")) {
    static_cast<Inspection&>(*this) = Inspect(module, module.functions.at(0), Chip(arch));
  }

  // "spill gemm.hip:12 x1 depth 1".
  [[nodiscard]] std::vector<std::string> Findings() const {
    std::vector<std::string> texts;
    texts.reserve(findings.size());
    for (const Finding& finding : findings) {
      texts.push_back(Format("{} {} x{} depth {}", finding.rule->name,
                             module.sources.ShortText(finding.place), finding.instructions.size(),
                             finding.loop_depth));
    }
    return texts;
  }

  [[nodiscard]] std::vector<int> Live() const {
    std::vector<int> live;
    live.reserve(steps.size());
    for (const Step& step : steps) live.push_back(step.live_registers);
    return live;
  }

  [[nodiscard]] std::vector<uint32_t> Depths() const {
    std::vector<uint32_t> depths;
    depths.reserve(steps.size());
    for (const Step& step : steps) depths.push_back(DepthOf(step.loop));
    return depths;
  }

  Module module;
};

inline std::string Fixture(const std::string& name) {
  return ReadSmallFile(test::SourcePath("tests/fixtures/isa/" + name));
}

// A kernel from instructions and labels with '|' between them.
inline std::string Amd(std::string code, const std::string& arch = "gfx942") {
  std::ranges::replace(code, '|', '\n');
  return Format(".amdgcn_target \"amdgcn-amd-amdhsa--{}\"\nkernel:\n{}\ns_endpgm\n", arch, code);
}

// The same as cuobjdump prints it.
inline std::string Sass(const std::string& code) {
  std::string text = "code for sm_90\nFunction : kernel\n";
  int address = -16;
  for (const std::string_view instruction : Split(code, '|'))
    text += Format("/*{:04x}*/ {} ;\n", address += 16, instruction);
  return text + Format("/*{:04x}*/ EXIT ;\n", address + 16);
}

inline std::string Times(int count, const std::string& instruction) {
  std::string code;
  for (int i = 0; i < count; ++i) code += instruction + "|";
  return code;
}

}  // namespace ridge::isa
