#include "cli/shell/completion.hpp"

#include <algorithm>

#include "metrics/catalog_files.hpp"

namespace ridge {
namespace {

using Words = std::span<const std::string>;
using Names = std::vector<std::string>;

const CommandEntry* CommandAmong(std::span<const CommandEntry> commands, Words words) {
  const auto word = std::ranges::find_first_of(words, commands, {}, {}, &CommandEntry::name);
  return word == words.end() ? nullptr : &*std::ranges::find(commands, *word, &CommandEntry::name);
}

// The option that would take the next word, or else the positional argument.
const OptionDescription* Receiver(const OptionList& list, Words words) {
  const auto last = std::find_if(words.rbegin(), words.rend(),
                                 [](const std::string& word) { return word.starts_with('-'); });
  const OptionDescription* positional = nullptr;
  for (const OptionDescription& option : list.options) {
    if (option.names.empty()) positional = &option;
    if (last == words.rend() || std::ranges::count(option.names, *last) == 0) continue;
    if (option.value.ends_with("...") || (last == words.rbegin() && !option.value.empty())) {
      return &option;
    }
  }
  return positional;
}

Names ValuesOf(const OptionDescription& option) {
  const bool takes_blocks = std::ranges::count(option.names, "--block") > 0;
  const bool takes_metrics = takes_blocks || option.value.starts_with("METRIC");
  if (!takes_metrics && option.value.find("ARCH") == std::string::npos) return option.choices;
  const Catalog catalog = LoadCatalog("");
  Names values;
  if (takes_metrics) {
    for (const auto& [number, block] : catalog.blocks) values.push_back(block.alias);
    for (const auto& [name, metric] : catalog.metrics) values.push_back(name);
  } else {
    for (const auto& [name, arch] : catalog.archs) values.push_back(name);
  }
  return values;
}

Names Candidates(std::span<const CommandEntry> commands, Words before, bool wants_option) {
  const CommandEntry* command = CommandAmong(commands, before);
  const OptionList list = OptionsOf(command);
  Names names;
  if (wants_option) {
    for (const OptionDescription& option : list.options) {
      names.insert(names.end(), option.names.begin(), option.names.end());
    }
  } else if (const OptionDescription* option = Receiver(list, before)) {
    names = ValuesOf(*option);
  } else if (!command) {
    for (const CommandEntry& entry : commands) names.emplace_back(entry.name);
  }
  return names;
}

}  // namespace

Names Completions(std::span<const CommandEntry> commands, Words words) {
  if (words.empty()) return {};
  const Words before = words.first(words.size() - 1);
  if (std::ranges::count(before, "--") > 0) return {};
  const std::string& typed = words.back();
  Names names = Candidates(commands, before, typed.starts_with('-'));
  std::erase_if(names, [&](const std::string& name) { return !name.starts_with(typed); });
  return names;
}

}  // namespace ridge
