#pragma once

#include <filesystem>
#include <string>

#include "store/workload/workload.hpp"

// The machine code that collectors keep in a workload.
namespace ridge {

// The bytes of its ELF file. Throws Error if they are damaged.
std::string ReadCodeObject(const CodeObject& object);

// The text that was saved beside the object; empty if there is none or it is damaged.
std::string ReadSavedDisassembly(const CodeObject& object);
// Replaces any earlier one. Throws Error.
void WriteSavedDisassembly(const CodeObject& object, std::string_view text);

namespace native {

// Gives each code object its file in the workload `folder`, and drops those that have none.
void LocateCode(Workload& workload, const std::filesystem::path& folder);

void CopyCode(const Workload& workload, const std::filesystem::path& folder);

}  // namespace native
}  // namespace ridge
