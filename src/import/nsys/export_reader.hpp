#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "import/nsys/stacks.hpp"

namespace ridge::nsys {

// Adds all that an SQLite export holds. `file_name` is for notes.
void ReadExport(const std::filesystem::path& path, std::string file_name, TraceBuilder& builder,
                int32_t rank);

// Calls, and the kernels, copies and fills that they launched; memory in use; the GPUs' metrics.
void ReadGpuEvents(Session& session, PythonStacks& python);
// Calls into the operating system, CPU samples and scheduling.
void ReadCpuEvents(Session& session, PythonStacks& python);

}  // namespace ridge::nsys
