#include "base/terminal.hpp"

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <sys/ioctl.h>
#include <unistd.h>

#include "base/error.hpp"

namespace ridge {
namespace {

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

}  // namespace

bool OutputTakesColour() {
  return isatty(STDOUT_FILENO) && Environment("NO_COLOR").empty() &&
         Environment("TERM") != "dumb" && Environment("ROCPROFCOMPUTE_COLOR") != "0";
}

std::optional<size_t> OutputWidth() {
  winsize size{};
  if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_col == 0) return std::nullopt;
  return size.ws_col;
}

void PrintOutput(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write to standard output: {}", std::strerror(errno));
  }
}

void PrintDiagnostic(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace ridge
