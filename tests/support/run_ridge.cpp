#include "support/run_ridge.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/file.hpp"
#include "support/paths.hpp"

namespace ridge::test {

Outcome RunProgram(const std::vector<std::string>& arguments, const std::filesystem::path& folder) {
  const TempFolder streams;
  const std::filesystem::path out = streams.Path() / "out";
  const std::filesystem::path err = streams.Path() / "err";
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, out.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, err.c_str(), O_WRONLY | O_CREAT, 0600);

  std::vector<std::string> command = arguments;
  if (!folder.empty()) command.insert(command.begin(), {"env", "--chdir", folder});
  std::vector<char*> argv;
  for (std::string& argument : command) argv.push_back(argument.data());
  argv.push_back(nullptr);
  pid_t child = 0;
  const int failure = posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw Error("cannot run {}", arguments.front());

  int status = 0;
  waitpid(child, &status, 0);
  constexpr size_t kLargestOutput = size_t{1} << 28;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          ReadSmallFile(out, kLargestOutput), ReadSmallFile(err)};
}

Outcome RunRidge(std::vector<std::string> arguments, const std::filesystem::path& folder) {
  arguments.insert(arguments.begin(), BuildPath("ridge"));
  return RunProgram(arguments, folder);
}

}  // namespace ridge::test
