#include "collect/host/call_stacks.hpp"

#include <algorithm>
#include <sstream>
#include <utility>

#include "base/format.hpp"
#include "collect/host/elfutils.hpp"

namespace ridge::collect {

void CallStacks::AddMapping(int32_t pid, uint64_t address, uint64_t size, uint64_t offset,
                            const std::string& path) {
  const bool is_anonymous = path.empty() || path.starts_with("//anon");
  const auto [file, is_new] = files_.try_emplace(is_anonymous ? "generated code" : path);
  if (is_new) {
    file->second = {std::filesystem::path(file->first).filename(), files_.size()};
    std::erase_if(file->second.name, [](char c) { return c == '[' || c == ']'; });
  }
  if (!is_anonymous) unwinders_.erase(pid);  // It may know another file at that address.
  Mappings& mappings = mappings_[pid];
  mappings.erase(mappings.lower_bound(address), mappings.lower_bound(address + size));
  mappings[address] = {address + size, offset, &*file};
}

void CallStacks::AddMapping(int32_t pid, const std::string& line) {
  std::istringstream in(line);
  uint64_t begin = 0, end = 0, offset = 0;
  char dash = 0;
  std::string rights, device, inode, path;
  in >> std::hex >> begin >> dash >> end >> rights >> offset >> device >> inode;
  if (!in || end <= begin || rights.find('x') == std::string::npos) return;
  std::getline(in >> std::ws, path);
  AddMapping(pid, begin, end - begin, offset, path);
}

bool CallStacks::AddFrame(const Mappings& mappings, uint64_t address, Unwinder* unwinder) {
  const auto after = mappings.upper_bound(address);
  if (after == mappings.begin()) return false;
  const auto found = std::prev(after);
  if (address >= found->second.end) return false;
  auto& [path, file] = *found->second.file;
  const bool is_on_disk = path.starts_with('/');
  const uint64_t offset = is_on_disk ? address - found->first + found->second.offset : 0;
  if (!file.elf) file.elf.emplace(is_on_disk ? path : "");
  if (unwinder && is_on_disk)
    unwinder->AddFile(path, address - file.elf->DistanceOf(offset), found->second.end);
  const auto [site, is_new] = file.sites.try_emplace(offset);
  if (is_new) {
    site->second =
        recorder_.GetTables().AddName(Format("{} ({}) +{:#x}", file.name, file.number, offset));
  }
  names_.push_back(site->second);
  return true;
}

uint32_t CallStacks::StackOfNames(uint32_t stack) {
  timeline::Tables& tables = recorder_.GetTables();
  if (names_.empty() && stack == 0) names_.push_back(tables.AddName("[unknown]"));
  for (; !names_.empty(); names_.pop_back()) stack = tables.AddStack({stack, names_.back()});
  return stack;
}

uint32_t CallStacks::OfReturnAddresses(int32_t pid, std::span<const uint64_t> addresses) {
  const Mappings& mappings = mappings_[pid];
  for (const uint64_t address : addresses) AddFrame(mappings, address - 1, nullptr);
  return StackOfNames();
}

// Python's frames stand for the interpreter's, and for all native ones around those.
uint32_t CallStacks::Unwind(int32_t pid, const ThreadState& thread, const PythonStack& python) {
  constexpr size_t kDeepestStack = 256;
  const Mappings& mappings = mappings_[pid];
  if (unwinders_.empty() && !ElfutilsProblem().empty()) {
    recorder_.GetTables().AddNote(
        {"no_elfutils", Format("Samples lack their callers, as elfutils does not load ({}). "
                               "Install libdw1 or elfutils-libs, and trace again.",
                               ElfutilsProblem())});
  }
  Unwinder& unwinder = unwinders_[pid];
  const bool is_python = !python.places.empty();
  size_t called = 0;
  unwinder.Walk(thread, [&](uint64_t address) {
    if (is_python && python.evaluator.Holds(address)) return false;
    if (!AddFrame(mappings, address, &unwinder)) return false;
    if (!is_python || !python.interpreter.Holds(address)) called = names_.size();
    return names_.size() < kDeepestStack;
  });
  names_.resize(called);
  uint32_t stack = 0;
  for (auto place = python.places.rbegin(); place != python.places.rend(); ++place) {
    const auto& [function, file, line] = **place;
    stack = frames_.Add({stack, timeline::FrameKind::kPython, function, file, line});
  }
  return StackOfNames(stack);
}

void CallStacks::NameFunctions() {
  frames_.Locate();
  for (const auto& [path, file] : files_) {
    if (!file.elf) continue;
    std::vector<uint64_t> offsets;
    offsets.reserve(file.sites.size());
    for (const auto& [offset, site] : file.sites) offsets.push_back(offset);
    std::ranges::sort(offsets);
    std::vector<uint64_t> addresses = offsets;
    for (uint64_t& address : addresses) address = file.elf->AddressOf(address);
    std::vector<std::string> functions = file.elf->FunctionsAt(addresses);
    for (size_t i = 0; i < offsets.size(); ++i) {
      recorder_.Rename(file.sites.at(offsets[i]),
                       functions[i].empty() ? Format("[{}]", file.name) : std::move(functions[i]));
    }
  }
}

}  // namespace ridge::collect
