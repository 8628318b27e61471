#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace ridge {

// The file that a shell would run for `name`. Throws Error if there is none that can be run.
std::filesystem::path FindProgram(const std::string& name);

// Runs a program with this process's streams and environment, plus `variables`, and returns its
// status as a shell gives it. Until it ends, `tick` is called at intervals, and signals sent to
// this process are passed on to it. Throws Error if it cannot be started.
int RunInForeground(const std::vector<std::string>& arguments,
                    const std::map<std::string, std::string>& variables,
                    std::chrono::milliseconds interval, const std::function<void()>& tick,
                    const std::function<void(int pid)>& started = {});

struct ProgramOutput {
  int status = 0;  // As a shell gives it.
  std::string text;
};

// Runs the program at the path `arguments[0]` in `folder`, and returns its standard output. It
// reads the file `input` and writes its errors to the file `errors`. Any thread may call this.
ProgramOutput RunForOutput(const std::vector<std::string>& arguments,
                           const std::filesystem::path& folder, const std::filesystem::path& input,
                           const std::filesystem::path& errors);

// Calls `work` in a forked copy of this process, whose other threads must hold no lock, and returns
// its result. If it throws or crashes, this throws Error; `what` names the work in the message.
std::string RunInCopy(std::string_view what, const std::function<std::string()>& work);

// A forked copy of this process that does `work` meanwhile, at a lower priority. It has none of the
// open files, takes no signal meant for the program, and does not outlive this object or process.
class BackgroundCopy {
 public:
  // One that cannot be started has ended.
  explicit BackgroundCopy(const std::function<void()>& work);
  ~BackgroundCopy() { Kill(); }
  BackgroundCopy(const BackgroundCopy&) = delete;
  BackgroundCopy& operator=(const BackgroundCopy&) = delete;

  [[nodiscard]] bool HasEnded();
  void Kill();

 private:
  int pid_;
};

}  // namespace ridge
