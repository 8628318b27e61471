#pragma once

#include <filesystem>
#include <string>

#include "workload/workload.hpp"

// The machine code that collectors keep in a workload.
namespace ridge {

// The bytes of its ELF file. Throws Error if they are damaged.
std::string ReadCodeObject(const CodeObject& object);

namespace native {

// Gives each code object its file in the workload `folder`, and drops those that have none.
void LocateCode(Workload& workload, const std::filesystem::path& folder);

void CopyCode(const Workload& workload, const std::filesystem::path& folder);

}  // namespace native
}  // namespace ridge
