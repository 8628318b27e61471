#include "collect/host/source_lines.hpp"

#include <algorithm>
#include <memory>
#include <string>

#include <dwarf.h>

#include "collect/host/binutils.hpp"
#include "collect/host/elfutils.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {
namespace {

using record::SourcePlace;

// One unit of compilation.
class Unit {
 public:
  Unit(Dwarf_Die die, std::span<const uint64_t> addresses,
       std::span<std::vector<SourcePlace>> places)
      : die_(die), addresses_(addresses), places_(places) {}

  void Read() {
    const std::vector<size_t> own = Within(die_);
    if (own.empty()) return;
    api_.dwarf_getsrcfiles(&die_, &files_, nullptr);
    AddFunctionsIn(die_);
    for (const size_t i : own) {
      Dwarf_Line* const row = api_.dwarf_getsrc_die(&die_, addresses_[i]);
      int line = 0;
      if (!row || api_.dwarf_lineno(row, &line) != 0) continue;
      if (places_[i].empty()) places_[i].emplace_back();
      SetLine(places_[i].back(), api_.dwarf_linesrc(row, nullptr, nullptr), line);
    }
  }

 private:
  // The indices of the addresses in its code.
  std::vector<size_t> Within(Dwarf_Die& die) const {
    std::vector<size_t> found;
    Dwarf_Addr base = 0, begin = 0, end = 0;
    for (ptrdiff_t next = 0; (next = api_.dwarf_ranges(&die, next, &base, &begin, &end)) > 0;) {
      // The linker moves the copies of a function that it drops to 0.
      for (auto at = std::ranges::lower_bound(addresses_, begin);
           begin != 0 && at != addresses_.end() && *at < end; ++at) {
        found.push_back(at - addresses_.begin());
      }
    }
    return found;
  }

  const char* TextOf(Dwarf_Die& die, unsigned name) const {
    Dwarf_Attribute attribute;
    return api_.dwarf_formstring(api_.dwarf_attr_integrate(&die, name, &attribute));
  }

  Dwarf_Word NumberOf(Dwarf_Die& die, unsigned name) const {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    api_.dwarf_formudata(api_.dwarf_attr_integrate(&die, name, &attribute), &number);
    return number;
  }

  std::string NameOf(Dwarf_Die& function) const {
    // Fortran's linkage names are no better than its plain ones.
    const char* const symbol = TextOf(function, DW_AT_linkage_name);
    if (symbol && std::string_view(symbol).starts_with("_Z")) return KernelNameFromSymbol(symbol);
    const char* const name = TextOf(function, DW_AT_name);
    return name ? name : "";
  }

  void SetLine(SourcePlace& place, const char* file, uint64_t line) {
    if (!file || line == 0) return;
    const char* const folder = TextOf(die_, DW_AT_comp_dir);
    place.file = (std::filesystem::path(folder ? folder : "") / file).lexically_normal();
    place.line = line;
  }

  // A lambda or an inner procedure lies in its function's entry, but not in its code.
  void AddFunctionsIn(Dwarf_Die& parent) {
    Dwarf_Die die;
    for (int end = api_.dwarf_child(&parent, &die); end == 0;
         end = api_.dwarf_siblingof(&die, &die)) {
      const int tag = api_.dwarf_tag(&die);
      const bool is_inlined = tag == DW_TAG_inlined_subroutine;
      for (const size_t i :
           is_inlined || tag == DW_TAG_subprogram ? Within(die) : std::vector<size_t>()) {
        if (!is_inlined) places_[i].clear();
        if (!places_[i].empty()) {
          SetLine(places_[i].back(),
                  api_.dwarf_filesrc(files_, NumberOf(die, DW_AT_call_file), nullptr, nullptr),
                  NumberOf(die, DW_AT_call_line));
        }
        places_[i].push_back({NameOf(die)});
      }
      AddFunctionsIn(die);
    }
  }

  const Elfutils& api_ = Elfutils::Get();
  Dwarf_Die die_;
  std::span<const uint64_t> addresses_;
  std::span<std::vector<SourcePlace>> places_;
  Dwarf_Files* files_ = nullptr;
};

}  // namespace

std::vector<std::vector<SourcePlace>> PlacesAt(const std::filesystem::path& binary,
                                               std::span<const uint64_t> addresses) {
  // Containers often lack libdw, but any that has a compiler has binutils.
  if (!ElfutilsProblem().empty()) return PlacesFromBinutils(binary, addresses);
  std::vector<std::vector<SourcePlace>> places(addresses.size());
  Elf* const opened = Elfutils::Open(binary);
  if (!opened) return places;
  const Elfutils& api = Elfutils::Get();
  const std::unique_ptr<Elf, int (*)(Elf*)> elf(opened, api.elf_end);
  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(
      api.dwarf_begin_elf(opened, DWARF_C_READ, nullptr), api.dwarf_end);
  Dwarf_Die die;
  for (Dwarf_CU* unit = nullptr; dwarf && api.dwarf_get_units(dwarf.get(), unit, &unit, nullptr,
                                                              nullptr, &die, nullptr) == 0;) {
    Unit(die, addresses, places).Read();
  }
  return places;
}

}  // namespace ridge::collect
