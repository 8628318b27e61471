#include "collect/host/call_stacks.hpp"

#include <algorithm>
#include <cstring>
#include <sstream>
#include <utility>

#include "base/format.hpp"

namespace ridge::collect {
namespace {

constexpr size_t kDeepestStack = 256;
// Arm signs return addresses in the bits above these.
constexpr uint64_t kAddressBits = (uint64_t{1} << 48) - 1;

// Moves `thread` to its caller's frame. False if there is none, or it lies beyond the copy.
bool StepOut(const UnwindRule& rule, uint64_t copy_address, ThreadState& thread) {
  if (rule.is_outermost) return false;
  if (rule.base_register != kStackPointer && rule.base_register != kFramePointer) return false;
  const uint64_t base =
      (rule.base_register == kStackPointer ? thread.stack_pointer : thread.frame_pointer) +
      rule.base_offset;
  const auto load = [&](int64_t offset, uint64_t& value) {
    const uint64_t place = base + offset - copy_address;
    const bool is_copied =
        place < thread.stack.size() && thread.stack.size() - place >= sizeof value;
    if (is_copied) std::memcpy(&value, &thread.stack[place], sizeof value);
    return is_copied;
  };
  uint64_t caller = std::exchange(thread.link_register, 0);
  if (base < thread.stack_pointer || (rule.return_address && !load(*rule.return_address, caller))) {
    return false;
  }
  // In an epilogue it may be back in its register, and its place below the copy.
  if (rule.frame_pointer) load(*rule.frame_pointer, thread.frame_pointer);
  thread.stack_pointer = base;
  thread.instruction = (caller & kAddressBits) - 1;  // Inside the call.
  return caller != 0;
}

}  // namespace

void CallStacks::AddMapping(int32_t pid, uint64_t address, uint64_t size, uint64_t offset,
                            const std::string& path) {
  const bool is_anonymous = path.empty() || path.starts_with("//anon");
  const auto [file, is_new] = files_.try_emplace(is_anonymous ? "generated code" : path);
  if (is_new) {
    file->second = {std::filesystem::path(file->first).filename(), files_.size()};
    std::erase_if(file->second.name, [](char c) { return c == '[' || c == ']'; });
  }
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

const CallStacks::Site* CallStacks::SiteAt(const Mappings& mappings, uint64_t address) {
  const auto after = mappings.upper_bound(address);
  if (after == mappings.begin()) return nullptr;
  const auto found = std::prev(after);
  if (address >= found->second.end) return nullptr;
  auto& [path, file] = *found->second.file;
  const bool is_on_disk = path.starts_with('/');
  const uint64_t offset = is_on_disk ? address - found->first + found->second.offset : 0;
  const auto [site, is_new] = file.sites.try_emplace(offset);
  if (is_new) {
    if (!file.elf) file.elf.emplace(is_on_disk ? path : "");
    site->second = {
        recorder_.GetTables().AddName(Format("{} ({}) +{:#x}", file.name, file.number, offset)),
        file.elf->RuleAt(offset)};
  }
  return &site->second;
}

uint32_t CallStacks::StackOfNames() {
  timeline::Tables& tables = recorder_.GetTables();
  if (names_.empty()) names_.push_back(tables.AddName("[unknown]"));
  uint32_t stack = 0;
  for (; !names_.empty(); names_.pop_back()) stack = tables.AddStack({stack, names_.back()});
  return stack;
}

uint32_t CallStacks::OfReturnAddresses(int32_t pid, std::span<const uint64_t> addresses) {
  const Mappings& mappings = mappings_[pid];
  for (const uint64_t address : addresses) {
    if (const Site* site = SiteAt(mappings, address - 1)) names_.push_back(site->name);
  }
  return StackOfNames();
}

uint32_t CallStacks::Unwind(int32_t pid, ThreadState thread) {
  const Mappings& mappings = mappings_[pid];
  const uint64_t copy_address = thread.stack_pointer;
  while (const Site* site = SiteAt(mappings, thread.instruction)) {
    names_.push_back(site->name);
    if (names_.size() == kDeepestStack || !StepOut(site->rule, copy_address, thread)) break;
  }
  return StackOfNames();
}

void CallStacks::NameFunctions() {
  for (const auto& [path, file] : files_) {
    if (!file.elf) continue;
    if (!ElfutilsProblem().empty()) {
      recorder_.GetTables().AddNote(
          {"no_elfutils",
           Format("Call stacks lack their functions, as elfutils does not load ({}). "
                  "Install libdw1 or elfutils-libs, and trace again.",
                  ElfutilsProblem())});
      return;
    }
    std::vector<uint64_t> offsets;
    offsets.reserve(file.sites.size());
    for (const auto& [offset, site] : file.sites) offsets.push_back(offset);
    std::ranges::sort(offsets);
    std::vector<std::string> functions = file.elf->FunctionsAt(offsets);
    for (size_t i = 0; i < offsets.size(); ++i) {
      recorder_.Rename(file.sites.at(offsets[i]).name,
                       functions[i].empty() ? Format("[{}]", file.name) : std::move(functions[i]));
    }
  }
}

}  // namespace ridge::collect
