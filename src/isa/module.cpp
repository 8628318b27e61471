#include "isa/module.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "isa/scan.hpp"
#include "isa/vendors.hpp"

namespace ridge::isa {
namespace {

// The first line that can only be code of one vendor decides.
std::optional<Maker> MakerOf(std::string_view text) {
  while (!text.empty()) {
    const std::string_view line = Strip(TakeUntil(text, '\n'));
    if (StartsWithAny(line, {".amdgcn_target", "s_endpgm", "s_waitcnt", "s_load_", "s_setpc_",
                             "v_mov_b32", "v_mfma_"}))
      return Maker::kAmd;
    if (nvidia::IsInstruction(line)) return Maker::kNvidia;
  }
  return std::nullopt;
}

std::string_view WhyNotCode(std::string_view text) {
  const std::string_view start = text.substr(0, 1 << 16);
  if (Strip(text).empty()) return "it is empty";
  if (start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF"))
    return "it is UTF-16 text; save it as UTF-8";
  if (Contains(start, ".address_size"))
    return "it is PTX, which has no registers or schedule yet; compile it with ptxas or nvcc "
           "-cubin";
  if (Contains(start, "target triple") || start.starts_with("BC\xC0\xDE"))
    return "it is LLVM IR; compile it to assembly with -S";
  if (Contains(start, ".cfi_startproc") || Contains(start, "%rsp") || Contains(start, "\t.ident\t"))
    return "it is the host's assembly; the GPU's has amdgcn in its name";
  return "give AMDGPU assembly (hipcc --save-temps), a code object, a cubin, an executable, saved "
         "disassembly or a workload";
}

// Text that was copied from a web page has no-break spaces.
void MakeSpacesPlain(std::string& text) {
  constexpr std::string_view kNoBreakSpace = "\xC2\xA0";
  size_t kept = std::min(text.find(kNoBreakSpace), text.size());
  for (std::string_view rest = std::string_view(text).substr(kept); !rest.empty(); ++kept) {
    const bool is_space = rest.starts_with(kNoBreakSpace);
    text[kept] = is_space ? ' ' : rest.front();
    rest.remove_prefix(is_space ? kNoBreakSpace.size() : 1);
  }
  text.resize(kept);
}

}  // namespace

std::optional<InstructionIndex> Function::AtAddress(uint64_t address) const {
  const auto found = std::ranges::lower_bound(instructions, address, {}, &Instruction::address);
  if (found == instructions.end() || found->address != address) return std::nullopt;
  return static_cast<InstructionIndex>(found - instructions.begin());
}

Module ReadModule(std::string text, std::string_view name) {
  MakeSpacesPlain(text);
  Module module{.text = std::make_unique<const std::string>(std::move(text))};
  std::string_view rest = *module.text;
  TakePrefix(rest, "\xEF\xBB\xBF");
  const std::optional<Maker> maker = MakerOf(rest);
  if (!maker) throw Error("{} holds no GPU code: {}", name, WhyNotCode(rest));
  module.maker = *maker;
  const bool is_whole =
      maker == Maker::kAmd ? amd::ReadText(rest, module) : nvidia::ReadText(rest, module);
  if (is_whole) return module;
  if (module.functions.empty()) throw Error("{} ends before its first instruction", name);
  module.notes.push_back(
      {"cut_off", Format("{} is cut off, so figures may be missing or too low.", name)});
  return module;
}

}  // namespace ridge::isa
