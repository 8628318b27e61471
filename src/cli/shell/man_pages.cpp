#include "cli/shell/man_pages.hpp"

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kAbout =
    "Ridge says which kernel of an NVIDIA, AMD or Vulkan program is slow, why, what to change and "
    "whether the change helped. It also reads the workloads of rocprof-compute, and under that "
    "name it takes that tool's defaults.";
constexpr std::string_view kExitStatus =
    "0 if done, 1 if it failed, 2 for bad usage, and 3 if check found a regression or "
    "isa --fail-on matched. profile and trace pass on a failure of the program.";

// A line of text in which nothing is taken for a request or an escape.
std::string Roff(std::string_view text) {
  std::string line = "\\&";
  for (const char c : text) {
    if (c == '\\' || c == '-') line += '\\';
    line += c == '\n' ? ' ' : c;
  }
  return line + '\n';
}

std::string Section(std::string_view title, std::string_view body) {
  return body.empty() ? "" : Format(".SH {}\n{}", title, body);
}

std::string Item(std::string_view term, std::string_view meaning) {
  return Format(".TP\n.B {}{}", Roff(term), Roff(meaning));
}

std::string OptionItems(const OptionList& list) {
  std::string text;
  std::string_view section;
  for (const OptionDescription& option : list.options) {
    if (option.section != section && option.section != "Options") {
      text += Format(".SS {}", Roff(option.section));
    }
    section = option.section;
    text += Item(Trim(Format("{} {}", Join(option.names, ", "), option.value)), option.help);
  }
  return text;
}

std::string Head(std::string_view name, std::string_view summary, std::string_view synopsis) {
  return Format(".TH {} 1 \"\" Ridge\n.SH NAME\n{} \\- {}\n", ToUpper(name), name, summary) +
         Section("SYNOPSIS", Roff(synopsis));
}

std::string MainPage(std::span<const CommandEntry> commands) {
  std::string items;
  for (const CommandEntry& entry : commands) {
    items += Item(entry.name, Format("{}. See ridge-{}(1).", entry.description, entry.name));
  }
  return Head("ridge", "GPU performance profiler", "ridge COMMAND [OPTIONS]") +
         Section("DESCRIPTION", Roff(kAbout)) + Section("COMMANDS", items) +
         Section("OPTIONS", OptionItems(OptionsOf(nullptr))) +
         Section("EXIT STATUS", Roff(kExitStatus)) +
         Section("SEE ALSO", Roff("The manual in share/doc/ridge, below the same prefix."));
}

std::string CommandPage(const CommandEntry& entry) {
  const OptionList list = OptionsOf(&entry);
  std::string synopsis = Format("ridge {} [OPTIONS]", entry.name);
  for (const OptionDescription& option : list.options) {
    if (option.names.empty()) synopsis += " " + option.value;
  }
  return Head(Format("ridge-{}", entry.name), entry.description, synopsis) +
         Section("DESCRIPTION", list.footer.empty() ? "" : Roff(list.footer)) +
         Section("OPTIONS", OptionItems(list)) + Section("SEE ALSO", Roff("ridge(1)"));
}

}  // namespace

void WriteManPages(std::span<const CommandEntry> commands, const std::filesystem::path& folder) {
  std::filesystem::create_directories(folder);
  WriteFile(folder / "ridge.1", MainPage(commands));
  WriteFile(folder / "rocprof-compute.1", ".so man1/ridge.1\n");
  for (const CommandEntry& entry : commands) {
    WriteFile(folder / Format("ridge-{}.1", entry.name), CommandPage(entry));
  }
}

}  // namespace ridge
