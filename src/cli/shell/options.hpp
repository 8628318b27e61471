#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
class Option;
}  // namespace CLI

namespace ridge {

// One option as --help shows it.
struct OptionDescription {
  std::vector<std::string> names;  // With their dashes; none for a positional argument.
  std::string value;               // "DIR", "ID...", or empty for a flag.
  std::vector<std::string> choices;
  std::string section;
  std::string help;
};

struct OptionList {
  std::vector<OptionDescription> options;
  std::string footer;
};

// One command's options. It wraps CLI11, which takes too long to compile in every command's file.
// `names` is a list such as "-k,--kernel"; a name without dashes is a positional argument.
class Options {
 public:
  Options(const std::string& name, const std::string& description);
  ~Options();
  Options(const Options&) = delete;
  Options& operator=(const Options&) = delete;

  // The heading in --help for the options that follow. An empty one hides them.
  void Section(std::string heading);
  void Footer(const std::string& text);

  void Flag(const std::string& names, bool& target, const std::string& help);
  void Text(const std::string& names, std::string& target, const std::string& value_name,
            const std::string& help);
  // The value may be left out, which sets `target` to an empty text.
  void OptionalText(const std::string& names, std::optional<std::string>& target,
                    const std::string& value_name, const std::string& help);
  // Letter case is ignored. `target` is the default, and is set to one of `choices`.
  void Choice(const std::string& names, std::string& target,
              const std::vector<std::string>& choices, const std::string& help);
  void Integer(const std::string& names, std::optional<int>& target, int lowest, int highest,
               const std::string& help);
  // One or more values, over any number of occurrences.
  void List(const std::string& names, std::vector<std::string>& target,
            const std::string& value_name, const std::string& help);
  // A positional argument that may follow a list, which would otherwise take it for one more value.
  // It is the last of the arguments that `likeness` rates highest, and above 0.
  void Positional(const std::string& name, std::optional<std::string>& target,
                  std::function<int(const std::string&)> likeness, const std::string& help);
  // Like List, with each occurrence kept apart.
  void Occurrences(const std::string& names, std::vector<std::vector<std::string>>& target,
                   const std::string& value_name, const std::string& help);

  // An option that --help leaves out. Receivers are called in the order of declaration, so this
  // one can stand for a later option, by way of the next two functions.
  enum class Takes : uint8_t { kNothing, kOne, kSome, kAny };
  using Receiver = std::function<void(std::vector<std::string>)>;
  void Hidden(const std::string& name, Takes takes, const Receiver& receive);
  // As if the option came last on the command line, with these values.
  void Give(const std::string& name, const std::vector<std::string>& values);
  [[nodiscard]] std::optional<std::string> LastGiven(const std::string& name) const;
  // A receiver has printed all that was asked for.
  void MarkAnswered() { is_answered_ = true; }

  // Returns false if --help was asked for and printed, or the like. Throws UsageError.
  bool Parse(std::vector<std::string> arguments);
  [[nodiscard]] std::string Help() const;
  [[nodiscard]] OptionList Listed() const;

 private:
  CLI::Option* Add(const std::string& names, int fewest, int most, const std::string& help,
                   const Receiver& receive);

  std::unique_ptr<CLI::App> app_;
  std::string section_ = "Options";
  std::map<const CLI::Option*, std::vector<std::string>> choices_;
  bool is_answered_ = false;
  std::function<void(std::vector<std::string>&)> take_positional_;
};

}  // namespace ridge
