#include "support/call_sites.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "base/user_cache.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {

std::string LineWith(const std::string& file, const std::string& text) {
  const std::string source = ReadSmallFile(SourcePath(file));
  const size_t found = source.find(text);
  if (found == std::string::npos) throw Error("{} has no '{}'", file, text);
  return Format("{}:{}", std::filesystem::path(file).filename().string(),
                std::ranges::count(source.substr(0, found), '\n') + 1);
}

std::string PythonOf(const std::string& version) {
  const std::filesystem::path path =
      UserCache().value_or("") / Format("ridge/python-{}/bin/python3", version);
  return std::filesystem::exists(path) ? path : "";
}

std::vector<std::string> ContextsOf(const std::filesystem::path& recording,
                                    const std::string& where) {
  const Outcome outcome =
      RunRidge({"query", "-p", recording,
                "WITH RECURSIVE tree AS MATERIALIZED (SELECT *, name || ifnull(' ' || file || ':' "
                "|| line, '') "
                "|| ifnull(' ' || detail, '') AS label FROM contexts), paths(id, text) AS ("
                "SELECT context_id, label FROM tree WHERE parent_id IS NULL UNION ALL "
                "SELECT context_id, text || ' > ' || label FROM tree JOIN paths ON parent_id = id) "
                "SELECT text FROM paths WHERE id IN (SELECT context_id FROM events WHERE " +
                    where + ") ORDER BY 1"});
  if (outcome.status != 0) throw Error("{}", outcome.err);
  const std::vector<std::string_view> lines = Split(Trim(outcome.out), '\n');
  return {lines.begin() + std::min<ptrdiff_t>(2, std::ssize(lines)), lines.end()};
}

}  // namespace ridge::test
