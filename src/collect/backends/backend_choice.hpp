#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "collect/backends/backend.hpp"
#include "collect/backends/rocm/tool_backend.hpp"
#include "metrics/catalog.hpp"

namespace ridge::collect {

// What the user may say about collecting on AMD GPUs, besides the variable ROCPROF.
struct BackendChoice {
  bool no_native_tool = false;
  std::string sdk_library;  // Empty for the one in the ROCm folder.
  std::string sdk_tool;     // Likewise.
  ToolUse tool;
};

// The back end for this machine's GPUs. Libraries installed with `program` count. If there is a
// program and neither CUDA nor ROCm can be profiled, it is Vulkan's. Throws Error.
std::unique_ptr<Backend> ChooseBackend(const BackendChoice& choice, const Catalog& catalog,
                                       const std::filesystem::path& program);

// Whether that is one for AMD GPUs.
bool CollectsOnAmd(const Catalog& catalog);

// One that can plan for `arch` on any machine. Throws Error.
std::unique_ptr<Backend> BackendForArch(const std::string& arch,
                                        const std::filesystem::path& program);

}  // namespace ridge::collect
