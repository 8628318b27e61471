// Runs the commands that the README and docs/ show, on a scripted AMD machine.
#include <re2/re2.h>

#include "base/file.hpp"
#include "base/text.hpp"
#include "collectors/rocm/scripted_rocm_machine.hpp"

namespace ridge::test {
namespace {
namespace fs = std::filesystem;

std::vector<std::string> Pages() {
  std::vector<std::string> pages = {"README.md"};
  for (const fs::path& file : fs::directory_iterator(SourcePath("docs"))) {
    if (file.extension() == ".md") pages.push_back("docs" / file.filename());
  }
  std::ranges::sort(pages);
  return pages;
}

// The lines of `sh` blocks that run Ridge, without their comments. A synopsis is no command.
std::vector<std::string> CommandsOn(const std::string& page) {
  std::string text = ReadSmallFile(SourcePath(page));
  RE2::GlobalReplace(&text, R"(\\\n +| +#.*)", " ");
  std::vector<std::string> commands;
  bool is_shell = false;
  for (const std::string_view line : Split(text, '\n')) {
    if (line.starts_with("```")) is_shell = line == "```sh";
    std::string command;
    if (is_shell &&
        RE2::PartialMatch(std::string(line), R"((?:^| )((?:ridge|rocprof-compute) [-a-z].*))",
                          &command) &&
        !RE2::PartialMatch(command, R"(\[--|\w\|\w)")) {
      commands.emplace_back(Trim(command));
    }
  }
  return commands;
}

// These need a server, a terminal, another process or files of the user's, and have tests of their
// own. Here only their options are checked.
bool CanOnlyBeParsed(const std::string& command) {
  return RE2::PartialMatch(
      command, R"(^\S+ (serve|database|isa|bench)\b|db:|--(tui|gui|attach-pid|paused))"
               R"(|--pc-sampling|-b 21|--config-dir|--operator|\.(json|pftrace)\S*( |$).*-o )");
}

class Manual : public ScriptedRocmMachine {
 protected:
  void SetUp() override {
    folder_.Write("programs/app",
                  "#!/bin/sh\nexec scripted_hip_program push=step launch=gemm_naive,30 "
                  "launch=gemm_tiled,30 pop\n");
    ASSERT_EQ(Shell("chmod +x programs/app && ridge profile -d recorded -- programs/app").status,
              0);
  }

  // Runs it in an empty folder, given a workload at each path that it reads, and a program.
  [[nodiscard]] Outcome Follow(std::string command) const {
    std::string inputs = command;
    RE2::Replace(&inputs, R"(merge (\S+) (\S+))", R"(-p \1 -p \2)");
    std::string setup =
        Format("cd $(mktemp -d -p .); ln -s '{}' .\n", SourcePath("examples").string());
    re2::StringPiece rest(inputs);
    for (std::string path; RE2::FindAndConsume(&rest, R"(-p (\S+))", &path);) {
      setup += Format("[ -e {0} ] || {{ mkdir -p {0}; cp -r ../recorded/* {0}; }}\n", path);
    }
    RE2::Replace(&command, " -- .*", " -- ../programs/app");
    if (CanOnlyBeParsed(command)) {
      RE2::GlobalReplace(&command, R"(\$!)", "1");
      RE2::Replace(&command, R"(( -- .*| [|>&].*)?$)", " --version");
    }
    return Shell(setup + command);
  }
};

TEST_F(Manual, ShowsCommandsThatWork) {
  size_t count = 0;
  for (const std::string& page : Pages()) {
    for (const std::string& command : CommandsOn(page)) {
      const Outcome outcome = Follow(command);
      EXPECT_EQ(outcome.status, 0) << page << ": " << command << "\n" << outcome.err;
      ++count;
    }
  }
  EXPECT_GT(count, 50);
}

TEST(ManualLinks, LeadToFilesThatExist) {
  for (const std::string& page : Pages()) {
    std::string text = ReadSmallFile(SourcePath(page));
    RE2::GlobalReplace(&text, "(?s)```.*?```", "");
    re2::StringPiece rest(text);
    for (std::string target; RE2::FindAndConsume(&rest, R"(\]\(([^):#]+)[#)])", &target);) {
      EXPECT_TRUE(fs::exists(SourcePath(page).parent_path() / target)) << page << ": " << target;
    }
  }
}

}  // namespace
}  // namespace ridge::test
