#include "collect/host/source_frames.hpp"

#include <filesystem>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/format.hpp"
#include "collect/host/host_binary.hpp"
#include "collect/host/source_lines.hpp"
#include "select/kernel_name.hpp"

namespace ridge::collect {
namespace {

std::string NameOfBinary(const std::filesystem::path& path) {
  return path.empty() ? "generated code" : path.filename().string();
}

std::string WithoutArguments(const std::string& function) {
  std::string name = QualifiedKernelName(function);
  // Of what has no name, a namespace or a lambda, only the colons are left.
  for (size_t at = 0; (at = name.find("::::")) != std::string::npos;) name.erase(at, 2);
  if (name.starts_with("::")) name.erase(0, 2);
  return name.ends_with("operator") ? name + "()" : name;
}

const std::string& OutermostFile(const timeline::Tables& tables, uint32_t stack) {
  while (tables.Stacks()[stack].parent != 0) stack = tables.Stacks()[stack].parent;
  return tables.Names()[tables.Stacks()[stack].file];
}

bool IsStub(const record::SourcePlace& place) {
  return place.function.find("__device_stub_") != std::string::npos;
}

}  // namespace

uint32_t SourceFrames::Add(const record::SourceFrame& frame) {
  timeline::Tables& tables = recorder_.GetTables();
  if (frame.kind == timeline::FrameKind::kPython) {
    // Such code is the user's under `python -c`, and otherwise generated.
    const bool is_typed_in =
        frame.path == "<string>" && !frame.function.ends_with("__") &&
        (frame.parent == 0 || OutermostFile(tables, frame.parent) == frame.path);
    return tables.AddStack({.parent = frame.parent,
                            .name = tables.AddName(frame.function),
                            .file = tables.AddName(files_.NameOf(frame.path)),
                            .line = static_cast<uint32_t>(frame.place),
                            .kind = frame.kind,
                            .is_own = is_typed_in || timeline::IsOwnSource(frame.path)});
  }
  Binary& binary = binaries_.try_emplace(frame.path, Binary{binaries_.size()}).first->second;
  const uint32_t name = binary.names[frame.place] = tables.AddName(
      Format("{} ({}) @{:#x}", NameOfBinary(frame.path), binary.number, frame.place));
  return tables.AddStack(
      {.parent = frame.parent, .name = name, .kind = timeline::FrameKind::kNative});
}

void SourceFrames::Locate() {
  for (const auto& [path, binary] : binaries_) Locate(path, binary);
}

void SourceFrames::Locate(const std::string& path, const Binary& binary) {
  std::vector<uint64_t> addresses;
  addresses.reserve(binary.names.size());
  for (const auto& [address, name] : binary.names) addresses.push_back(address);
  const HostBinary elf(path);
  const std::vector<std::string> functions = elf.FunctionsAt(addresses);
  // The system's libraries have no line to change, and neither has Python.
  const std::string name = NameOfBinary(path);
  const bool is_own =
      timeline::IsOwnSource(path) && !name.starts_with("python3") && !name.starts_with("libpython");
  const std::filesystem::path debug_file = elf.HasLines() ? path : elf.DebugFile().string();
  std::vector<std::vector<record::SourcePlace>> located(addresses.size());
  try {
    if (is_own && HostBinary(debug_file).HasLines()) located = PlacesAt(debug_file, addresses);
  } catch (const Error&) {
    recorder_.GetTables().AddNote(
        {"no_elfutils",
         "Launches lack their lines, as this machine has neither libdw nor binutils. "
         "Install libdw1, elfutils-libs or binutils, and record again."});
  }
  for (size_t i = 0; i < addresses.size(); ++i) {
    std::vector<record::SourcePlace>& places = located[i];
    if (places.empty()) places.emplace_back();
    if (functions[i].find('(') != std::string::npos || places[0].function.empty())
      places[0].function = functions[i];
    for (size_t j = 0; j < places.size(); ++j) {
      record::SourcePlace& place = places[j];
      // nvcc launches a kernel through a host function of the same name, and that through a stub.
      const bool is_wrapper =
          recorder_.HasKernel(place.function) ||
          (j + 1 < places.size() && IsStub(places[j + 1]) &&
           places[j + 1].function.find(Format("{}{}", place.function.size(), place.function)) !=
               std::string::npos);
      place.is_own = timeline::IsOwnSource(place.file) && !IsStub(place) && !is_wrapper;
      place.file = files_.NameOf(place.file);
      place.function =
          place.function.empty() ? Format("[{}]", name) : WithoutArguments(place.function);
    }
    recorder_.Locate({binary.names.at(addresses[i]), std::move(places)});
  }
}

}  // namespace ridge::collect
