#include "page/private_text.hpp"

#include <re2/re2.h>

namespace ridge {

std::string NoteText(const Note& note, const Workload& workload, Privacy privacy) {
  std::string message = note.message;
  if (privacy == Privacy::kWithPrivate) return message;
  const std::filesystem::path source = workload.source.lexically_normal();
  const std::string above = (source.has_filename() ? source : source.parent_path()).parent_path();
  if (above.size() > 1) RE2::GlobalReplace(&message, RE2::QuoteMeta(above + "/"), "");
  for (const Device& device : workload.devices) {
    const std::string* host = device.Find("hostname");
    if (!host || host->empty()) continue;
    RE2::GlobalReplace(&message, "\\b" + RE2::QuoteMeta(*host) + "\\b", "HOST");
  }
  return message;
}

}  // namespace ridge
