#include "cli/shell/options.hpp"

#include <CLI/CLI.hpp>

#include "base/error.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr int kAnyNumber = -1;

// CLI11 takes "[a,b]" for a list, which would garble a regular expression. It does not look
// behind this mark.
constexpr char kLiteralMark = '\x01';

std::string Marked(std::string argument) {
  if (argument.ends_with(']')) argument += kLiteralMark;
  return argument;
}

std::string Unmarked(std::string text) {
  std::erase(text, kLiteralMark);
  return text;
}

// CLI11 reports an option without a value as a flag that is set.
bool IsNoValue(const std::string& value) { return value.empty() || value == "true"; }

}  // namespace

Options::Options(const std::string& name, const std::string& description)
    : app_(std::make_unique<CLI::App>(description + "\n", name)) {
  app_->get_formatter()->column_width(34);
}

Options::~Options() = default;

void Options::Section(std::string heading) { section_ = std::move(heading); }

void Options::Footer(const std::string& text) { app_->footer(text); }

CLI::Option* Options::Add(const std::string& names, int fewest, int most, const std::string& help,
                          const Receiver& receive) {
  const auto deliver = [receive](const CLI::results_t& results) {
    std::vector<std::string> values;
    std::ranges::transform(results, std::back_inserter(values), Unmarked);
    receive(std::move(values));
    return true;
  };
  CLI::Option* option = app_->add_option(names, deliver, help)->group(section_);
  option->expected(fewest, most)->allow_extra_args(most == kAnyNumber);
  return option->multi_option_policy(most == kAnyNumber ? CLI::MultiOptionPolicy::TakeAll
                                                        : CLI::MultiOptionPolicy::TakeLast);
}

void Options::Flag(const std::string& names, bool& target, const std::string& help) {
  app_->add_flag_callback(
          names, [&target] { target = true; }, help)
      ->group(section_);
}

void Options::Text(const std::string& names, std::string& target, const std::string& value_name,
                   const std::string& help) {
  Add(names, 1, 1, help, [&target](auto values) {
    target = values.back();
  })->option_text(value_name);
}

void Options::OptionalText(const std::string& names, std::optional<std::string>& target,
                           const std::string& value_name, const std::string& help) {
  Add(names, 0, 1, help, [&target](auto values) {
    target = values.empty() || IsNoValue(values.back()) ? "" : values.back();
  })->option_text(Format("[{}]", value_name));
}

void Options::Choice(const std::string& names, std::string& target,
                     const std::vector<std::string>& choices, const std::string& help) {
  const std::string full_help = Format("{}: {}{}", help, Join(choices, ", "),
                                       target.empty() ? "" : Format(" (default {})", target));
  CLI::Option* option = Add(names, 1, 1, full_help, [&target, choices, names](auto values) {
    const auto chosen = std::ranges::find_if(choices, [&](const std::string& choice) {
      return EqualsIgnoringCase(choice, values.back());
    });
    if (chosen == choices.end()) {
      throw UsageError("{} takes {}, not '{}'", Split(names, ',').back(), Join(choices, ", "),
                       values.back());
    }
    target = *chosen;
  });
  choices_[option->option_text("NAME")] = choices;
}

void Options::Integer(const std::string& names, std::optional<int>& target, int lowest, int highest,
                      const std::string& help) {
  Add(names, 1, 1, help, [=, &target](auto values) {
    const std::optional<int64_t> number = ParseInteger(values.back());
    if (!number || *number < lowest || *number > highest) {
      throw UsageError("{} takes a whole number from {} to {}, not '{}'", Split(names, ',').front(),
                       lowest, highest, values.back());
    }
    target = static_cast<int>(*number);
  })->option_text("N");
}

void Options::List(const std::string& names, std::vector<std::string>& target,
                   const std::string& value_name, const std::string& help) {
  Add(names, 1, kAnyNumber, help, [&target](auto values) {
    target = std::move(values);
  })->option_text(value_name + "...");
}

void Options::Positional(const std::string& name, std::optional<std::string>& target,
                         std::function<int(const std::string&)> likeness, const std::string& help) {
  Add(name, 1, 1, help, [name](auto values) {
    throw UsageError("'{}' is one argument too many; put the {} in quotes", values.back(), name);
  });
  take_positional_ = [this, &target, likeness = std::move(likeness)](auto& arguments) {
    auto best = arguments.end();
    for (auto each = arguments.begin(); each != arguments.end(); ++each) {
      const bool follows_option = each != arguments.begin() && each[-1].starts_with('-');
      const CLI::Option* option = follows_option ? app_->get_option_no_throw(each[-1]) : nullptr;
      if (option && option->get_items_expected_min() > 0) continue;
      if (likeness(*each) >= (best == arguments.end() ? 1 : likeness(*best))) best = each;
    }
    if (best == arguments.end()) return;
    target = *best;
    arguments.erase(best);
  };
}

void Options::Occurrences(const std::string& names, std::vector<std::vector<std::string>>& target,
                          const std::string& value_name, const std::string& help) {
  Add(names, 1, kAnyNumber, help, [&target](auto values) { target.push_back(std::move(values)); })
      ->trigger_on_parse()
      ->option_text(value_name + "...");
}

void Options::Hidden(const std::string& name, Takes takes, const Receiver& receive) {
  if (takes == Takes::kNothing) {
    app_->add_flag_callback(name, [receive] { receive({}); })->group("");
    return;
  }
  const bool may_be_bare = takes == Takes::kAny;
  Add(name, may_be_bare ? 0 : 1, takes == Takes::kOne ? 1 : kAnyNumber, "", [=](auto values) {
    if (may_be_bare) std::erase_if(values, IsNoValue);
    receive(std::move(values));
  })->group("");
}

void Options::Give(const std::string& name, const std::vector<std::string>& values) {
  CLI::Option* option = app_->get_option(name);
  if (values.empty()) option->add_result("true");
  for (const std::string& value : values) option->add_result(Marked(value));
}

std::optional<std::string> Options::LastGiven(const std::string& name) const {
  const CLI::results_t& values = app_->get_option(name)->results();
  return values.empty() ? std::nullopt : std::optional(Unmarked(values.back()));
}

bool Options::Parse(std::vector<std::string> arguments) {
  if (take_positional_) take_positional_(arguments);
  std::vector<std::string> reversed;
  std::transform(arguments.rbegin(), arguments.rend(), std::back_inserter(reversed), Marked);
  try {
    app_->parse(reversed);
    return !is_answered_;
  } catch (const CLI::CallForHelp&) {
    PrintOutput(Help());
    return false;
  } catch (const CLI::ParseError& error) {
    throw UsageError("{}; see {} --help", Unmarked(error.what()), app_->get_name());
  }
}

std::string Options::Help() const { return app_->help(); }

OptionList Options::Listed() const {
  OptionList list{.footer = app_->get_footer()};
  for (const CLI::Option* option : app_->get_options()) {
    if (option->get_group().empty() || option == app_->get_help_ptr()) continue;
    OptionDescription& listed = list.options.emplace_back(OptionDescription{
        .value = option->get_positional() ? option->get_single_name() : option->get_option_text(),
        .section = option->get_group(),
        .help = option->get_description()});
    for (const std::string& name : option->get_snames()) listed.names.push_back("-" + name);
    for (const std::string& name : option->get_lnames()) listed.names.push_back("--" + name);
    if (choices_.contains(option)) listed.choices = choices_.at(option);
  }
  return list;
}

}  // namespace ridge
