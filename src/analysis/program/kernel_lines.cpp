#include "analysis/program/kernel_lines.hpp"

#include <algorithm>

#include "store/timeline/call_sites.hpp"

namespace ridge::timeline {

std::map<std::string, MainLine, std::less<>> KernelLines::Finish(const Tables& tables) const {
  std::map<uint32_t, std::map<std::string, double>> by_kernel;
  for (const auto& [key, time_ns] : time_ns_)
    by_kernel[key >> 32][LineOf(tables, static_cast<uint32_t>(key))] += time_ns;
  std::map<std::string, MainLine, std::less<>> found;
  for (auto& [kernel, lines] : by_kernel) {
    double all_ns = 0;
    for (const auto& [line, time_ns] : lines) all_ns += time_ns;
    lines.erase("");
    const auto main = std::ranges::max_element(lines, {}, [](auto& line) { return line.second; });
    if (main != lines.end())
      found[tables.Names()[kernel]] = {main->first, 100 * main->second / all_ns, lines.size()};
  }
  return found;
}

}  // namespace ridge::timeline
