#include "view/page/private_text.hpp"

#include <re2/re2.h>

namespace ridge {

std::string NoteText(const Note& note, const Workload& workload, Privacy privacy) {
  std::string message = note.message;
  if (privacy == Privacy::kWithPrivate) return message;
  const std::filesystem::path source = workload.source.lexically_normal();
  const std::string above = (source.has_filename() ? source : source.parent_path()).parent_path();
  if (above.size() > 1) RE2::GlobalReplace(&message, RE2::QuoteMeta(above + "/"), "");
  return message;
}

}  // namespace ridge
