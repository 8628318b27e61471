#include "cli/record/profile_dialogue.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <chrono>
#include <csignal>
#include <filesystem>
#include <span>

#include <poll.h>
#include <unistd.h>

#include "base/file.hpp"
#include "base/format.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "select/kernel_labels.hpp"
#include "store/workload/harmless.hpp"

namespace ridge {
namespace {

constexpr size_t kWidth = 100;

// The name of an existing file is kept with its folder, or the command would not run.
std::string LoggedArgument(const std::string& argument) {
  const std::string harmless = HarmlessArgument(argument);
  return harmless.ends_with(kLeftOut) ? harmless : argument;
}

std::string ResumeCommand(const std::string& name_to_add, const std::vector<std::string>& program) {
  const std::string line = ReadSmallFile("/proc/self/cmdline");
  std::vector<std::string> words;
  for (const std::string_view word : Split(line, '\0')) {
    if (word == "--") break;
    if (word != "--overwrite" && word != "--append" && word != "--resume")
      words.push_back(ShellWord(std::string(word)));
  }
  if (!name_to_add.empty()) words.push_back("-n " + ShellWord(name_to_add));
  words.emplace_back("--resume --");
  for (const std::string& word : program) words.push_back(ShellWord(word));
  return Printable(Join(words, " "));
}

// A line from standard input, if one comes in time. An empty text if the input has ended.
std::optional<std::string> ReadLine(std::chrono::milliseconds patience) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&input, 1, static_cast<int>(patience.count())) <= 0) return std::nullopt;
  std::array<char, 256> line{};
  const ssize_t length = read(STDIN_FILENO, line.data(), line.size());
  return std::string(line.data(), std::max<ssize_t>(length, 0));
}

volatile std::sig_atomic_t interrupted = 0;

}  // namespace

std::string ShellWord(const std::string& word) {
  const bool is_plain = !word.empty() && std::ranges::all_of(word, [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=.,:/@%").find(static_cast<char>(c)) != std::string_view::npos;
  });
  if (is_plain) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

void Say(std::string_view message) { PrintDiagnostic(Format("ridge: {}\n", Printable(message))); }

std::string PlanText(const std::string& arch, const collect::Planned& planned) {
  const record::Plan& plan = planned.plan;
  std::string text = Format("# {}: {}\n", arch, Count(plan.passes.size(), "pass"));
  for (size_t i = 0; i < plan.passes.size(); ++i) {
    const record::Pass& pass = plan.passes[i];
    text += Join(pass.counters, " ");
    if (i < plan.focus_passes) {
      text += "  # for the top kernels";
    } else if (i < plan.summary_passes) {
      text += "  # for the summary";
    }
    if (pass.extra_runs > 0) text += Format("  # {} runs, by replay only", pass.extra_runs + 1);
    text += '\n';
  }
  if (!planned.unknown.empty())
    text += Format("# Not on this chip, or not in this CUPTI or ROCm: {}\n",
                   Join(planned.unknown, " "));
  return text;
}

// As comments, so that the listing stays a file for --counters.
std::string TimerPlanText(const std::vector<record::TimerPass>& passes) {
  std::string text;
  for (const record::TimerPass& pass : passes) {
    if (pass.counters.empty()) continue;
    text += pass.counts_cycles ? "# On a timer that counts cycles:" : "# On the timer:";
    for (const record::TimerCounter& counter : pass.counters) text += " " + counter.name;
    text += '\n';
  }
  return text;
}

std::string GapsText(const collect::Gaps& gaps, const std::string& name_to_add,
                     const collect::RunOptions& run) {
  constexpr size_t kMostNamed = 5;
  std::vector<std::string_view> names;
  double share = 0;
  for (const collect::Gaps::Kernel& kernel : gaps.kernels) {
    if (names.size() < kMostNamed) names.emplace_back(kernel.name);
    share += kernel.share_of_time;
  }
  const size_t unnamed = gaps.kernels.size() - names.size();
  std::vector<std::string> program = run.command;
  if (run.privacy == Privacy::kShared && !isatty(STDERR_FILENO)) {
    for (std::string& argument : std::span(program).subspan(1)) argument = LoggedArgument(argument);
  }
  const std::string sentence = Format(
      "ridge: some passes are missing for {}{} ({:.0f}% of GPU time). To add them, run{}:",
      Join(KernelLabels(names, 40), ", "), unnamed > 0 ? Format(" and {} more", unnamed) : "",
      100 * share, program == run.command ? "" : " this with the same arguments as before");
  return Format("{}\n  {}\n", Join(Wrap(Printable(sentence), kWidth), "\n"),
                ResumeCommand(name_to_add, program));
}

bool AskYesOrNo(const std::string& question) {
  if (!isatty(STDERR_FILENO) || tcgetpgrp(STDIN_FILENO) != getpgrp()) return false;
  PrintDiagnostic(question + " [y/N] ");
  const std::optional<std::string> answer = ReadLine(std::chrono::seconds(15));
  if (!answer) PrintDiagnostic("\n");
  return answer && ToLower(Trim(*answer)).starts_with('y');
}

void WaitForUser(std::optional<double> seconds, const std::function<bool()>& goes_on) {
  constexpr std::chrono::milliseconds kStep(20);
  for (const int signal : {SIGINT, SIGTERM, SIGHUP})
    std::signal(signal, [](int) { interrupted = 1; });
  const auto start = std::chrono::steady_clock::now();
  bool reads_input = !seconds;
  while (interrupted == 0 && goes_on()) {
    const std::chrono::duration<double> waited = std::chrono::steady_clock::now() - start;
    if (seconds && waited.count() >= *seconds) break;
    if (!reads_input) {
      poll(nullptr, 0, kStep.count());
    } else if (const std::optional<std::string> line = ReadLine(kStep)) {
      if (!line->empty()) break;
      reads_input = false;
    }
  }
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) std::signal(signal, SIG_DFL);
}

}  // namespace ridge
