#include "select/kernel_labels.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_name.hpp"

namespace ridge {
namespace {

using Words = std::vector<std::string_view>;

constexpr std::string_view kGap = "..";  // Where text was left out.

bool IsAmong(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

bool IsNumber(std::string_view word) { return std::isdigit(static_cast<unsigned char>(word[0])); }

// The identifiers and numbers in a name's arguments, in order, leaving out namespaces.
Words ArgumentWords(std::string_view name, std::string_view short_name) {
  const auto continues = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  Words words;
  for (size_t at = name.find_first_of("<("); at < name.size();) {
    size_t end = at;
    while (end < name.size() && continues(name[end])) ++end;
    const std::string_view word = name.substr(at, end - at);
    const bool is_noise = IsAmong(word, {"", short_name, "anonymous", "namespace", "unnamed",
                                         "operator", "lambda", "instance", "const"});
    if (!is_noise && !name.substr(end).starts_with("::")) words.push_back(word);
    at = end + 1;
  }
  return words;
}

// PyTorch, CUTLASS and Composable Kernel run many operations through one generic kernel; the
// operation is then among its template arguments.
std::string_view OperationOf(std::string_view name, std::string_view short_name,
                             const Words& words) {
  const bool is_entry_point = IsAmong(short_name, {"Kernel", "Kernel2", "device_kernel", "kentry"});
  // ncu leaves out the namespaces.
  const bool is_pytorch = name.find("at::native::") != std::string_view::npos ||
                          short_name.ends_with("elementwise_kernel") ||
                          short_name == "reduce_kernel";
  if (!is_entry_point && !is_pytorch) return {};
  const auto operation = std::ranges::find_if(words, [&](std::string_view word) {
    if (is_entry_point) return !IsNumber(word);
    const std::string lower = ToLower(word);
    const bool is_adapter =
        lower.starts_with("gpu_") || lower.ends_with("unaryfunctor") || lower == "binaryfunctor";
    return !is_adapter && (lower.find("functor") != std::string::npos ||
                           lower.find("kernel") != std::string::npos || word.ends_with("Ops") ||
                           word.starts_with("launch_"));
  });
  return operation == words.end() ? std::string_view() : *operation;
}

// Up to two of `words` that rule out the most `rivals`; a type reads better than a number.
std::vector<std::string> TellingWords(const Words& words, std::vector<const Words*> rivals) {
  std::vector<std::string> telling;
  while (!rivals.empty() && telling.size() < 2) {
    const auto differs = [&](size_t i) {
      return [&, i](const Words* rival) { return i >= rival->size() || (*rival)[i] != words[i]; };
    };
    size_t best = 0;
    std::pair<std::ptrdiff_t, bool> best_score{0, true};
    for (size_t i = 0; i < words.size(); ++i) {
      const std::pair score(std::ranges::count_if(rivals, differs(i)), !IsNumber(words[i]));
      if (score > best_score) std::tie(best, best_score) = std::pair(i, score);
    }
    if (best_score.first == 0) break;
    telling.emplace_back(words[best]);
    std::erase_if(rivals, differs(best));
  }
  return telling;
}

std::string WithoutBoilerplate(std::string text) {
  for (const std::string_view piece :
       {"CUDAFunctor_", "_functor", "Functor", "_kernel", "_cuda", "launch_"}) {
    const size_t at = text.find(piece);
    if (at != std::string::npos && text.size() > piece.size()) text.erase(at, piece.size());
  }
  return text;
}

std::string Label(const std::string& short_name, const std::string& detail, size_t width) {
  if (detail.empty()) return ElideMiddle(short_name, width);
  std::string whole = Format("{}<{}>", short_name, detail);
  if (DisplayWidth(whole) <= width) return whole;
  constexpr size_t kShortestHead = 13;
  const std::string head = WithoutBoilerplate(short_name);
  const size_t room = width - std::min(width, std::min(DisplayWidth(head), kShortestHead) + 2);
  const std::string tail = Format("<{}>", ElideEnd(WithoutBoilerplate(detail), room));
  return ElideEnd(head, width - std::min(width, DisplayWidth(tail))) + tail;
}

// For kernels that would look the same. It does not depend on the table, so that -k can take it.
std::string TagOf(std::string_view name) {
  return Format(" [{:03x}]", std::hash<std::string_view>()(name) % 4096);
}

// Whether `shown` is `text`, perhaps with a part left out or its boilerplate.
bool Shows(std::string_view shown, const std::string& text) {
  const size_t gap = shown.find(kGap);
  return std::ranges::any_of(std::array{text, WithoutBoilerplate(text)},
                             [&](const std::string& one) {
                               if (gap == std::string_view::npos) return one == shown;
                               return one.starts_with(shown.substr(0, gap)) &&
                                      one.ends_with(shown.substr(gap + kGap.size()));
                             });
}

}  // namespace

bool MayBeLabel(std::string_view text) {
  return text.find(kGap) != std::string_view::npos || text.ends_with('>') ||
         (text.ends_with(']') && text.find(" [") != std::string_view::npos);
}

bool CouldHaveLabel(std::string_view name, std::string_view label) {
  const std::string tag = TagOf(name);
  const bool is_tagged = label.ends_with(tag);
  if (is_tagged) label.remove_suffix(tag.size());
  const size_t open = label.ends_with('>') ? label.find('<') : std::string_view::npos;
  const std::string_view head = label.substr(0, open);
  const std::string short_name = ShortKernelName(name);
  if (head.starts_with(kGap) || !Shows(head, short_name)) return false;
  if (open == std::string_view::npos) return true;
  // A template's parameters would make `scale<double>(float)` pass for `scale<float>`.
  const size_t end = is_tagged ? std::string_view::npos : name.rfind(">(");
  const Words words = ArgumentWords(name.substr(0, end), short_name);
  const auto is_among_them = [&](std::string_view shown) {
    return std::ranges::any_of(words, [&](auto word) { return Shows(shown, std::string(word)); });
  };
  return std::ranges::all_of(Split(label.substr(open + 1, label.size() - open - 2), ','),
                             is_among_them);
}

std::optional<size_t> RowOfLabel(const std::vector<std::string_view>& rows,
                                 std::string_view label) {
  constexpr size_t kRowsOfSummary = 10;
  constexpr size_t kMostColumnsToSpare = 8;
  std::vector<std::string_view> top = rows;
  top.resize(std::min(rows.size(), kRowsOfSummary));
  for (const std::vector<std::string_view>& names : {top, rows}) {
    for (size_t spare = 0; spare <= kMostColumnsToSpare; ++spare) {
      const std::vector<std::string> labels = KernelLabels(names, DisplayWidth(label) + spare);
      const auto found = std::ranges::find(labels, label);
      if (found != labels.end()) return found - labels.begin();
    }
  }
  return std::nullopt;
}

std::vector<std::string> KernelLabels(const std::vector<std::string_view>& names, size_t width) {
  // An autotuner leaves thousands of namesakes; comparing each with a few keeps this linear.
  constexpr size_t kMostRivals = 32;
  std::vector<std::pair<std::string, std::string_view>> stems;
  std::vector<Words> words;
  std::map<decltype(stems)::value_type, std::vector<size_t>> namesakes;
  for (size_t i = 0; i < names.size(); ++i) {
    std::string short_name = ShortKernelName(names[i]);
    words.push_back(ArgumentWords(names[i], short_name));
    stems.emplace_back(short_name, OperationOf(names[i], short_name, words.back()));
    std::vector<size_t>& group = namesakes[stems.back()];
    if (group.size() < kMostRivals) group.push_back(i);
  }

  std::vector<std::string> labels;
  std::vector<std::string> all_details;
  std::map<std::string, size_t> users;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto& [short_name, operation] = stems[i];
    std::vector<const Words*> rivals;
    for (const size_t other : namesakes[stems[i]]) {
      if (other != i) rivals.push_back(&words[other]);
    }
    std::vector<std::string> details = TellingWords(words[i], rivals);
    if (!operation.empty()) details.emplace(details.begin(), operation);
    labels.push_back(Label(short_name, all_details.emplace_back(Join(details, ",")), width));
    ++users[labels.back()];
  }
  std::set<std::string> taken;
  for (size_t i = 0; i < names.size(); ++i) {
    const auto mark = [&](const std::string& tag) {
      labels[i] = Label(stems[i].first, all_details[i], width - std::min(width, tag.size())) + tag;
    };
    if (users[labels[i]] > 1) mark(TagOf(names[i]));
    if (!taken.insert(labels[i]).second) mark(Format(" [{}]", i));
  }
  return labels;
}

}  // namespace ridge
