#include "team/store_test.hpp"

#include "base/file.hpp"
#include "base/text.hpp"
#include "team/registry.hpp"

namespace ridge::test {
namespace fs = std::filesystem;
using mongo::Document;
using mongo::Field;

void Store::SetUp() {
  static int teams = 0;
  team_ = Format("team{}", ++teams);
  if (!fs::exists(Mongod::Program()))
    GTEST_SKIP() << "there is no " << Mongod::Program() << "; scripts/setup test installs it";
}

Mongod& Store::Server() {
  static Mongod server;
  return server;
}

std::string Store::Report(const std::string& path, const Mongod& server) {
  const Outcome outcome = RunProgram(
      server.Ridge({"analyze", "-p", path, "--output-format", "json", "--output-name", "-"}));
  if (outcome.status != 0) throw Error("{}", outcome.err);
  return outcome.out;
}

Words Store::ImportArguments(const fs::path& path, const Words& more) const {
  Words arguments = {"database", "--import", "-t", team_, "-w", path};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

std::string Store::Database() const {
  mongo::Connection connection = Server().Connect();
  return team::OnlyEntryCalled(connection, team_ + "/").name;
}

fs::path Store::Export(const Words& more) {
  const fs::path folder = scratch_.Path() / "exported";
  fs::remove_all(folder);
  Words arguments = {"database", "--export", "-w", Database(), "-o", folder};
  arguments.insert(arguments.end(), more.begin(), more.end());
  EXPECT_THAT(Ridge(arguments), Says("Wrote"));
  return folder;
}

Words Store::Column(const std::string& collection, std::string_view field) const {
  Words values;
  Server().Connect().Find({Database(), collection}, {}, {}, [&](const Field& document) {
    const Field value = document[field];
    values.push_back(value.kind == Field::Kind::kInteger ? std::to_string(value.integer)
                     : value.kind == Field::Kind::kReal  ? Format("{:.1f}", value.real)
                     : value                             ? Format("'{}'", value.bytes)
                                                         : "absent");
  });
  return values;
}

Words Store::Collections() const {
  Words names = Server().Connect().Collections(Database());
  for (std::string& name : names) {
    if (name.starts_with("ridge.")) name = "ridge" + name.substr(name.rfind('.'));
  }
  return names;
}

void Store::Restore(std::string_view fixture,
                    const std::map<std::string, std::string>& edits) const {
  std::string text = ReadSmallFile(SourcePath("tests/fixtures/database") / fixture);
  for (const auto& [from, to] : edits) {
    for (size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
      text.replace(at, from.size(), to);
  }
  mongo::Connection connection = Server().Connect();
  for (const std::string_view line : Split(Trim(text), '\n')) {
    const Document parsed = Document::Parse(line);
    constexpr std::string_view kKey = R"("document":)";
    std::string_view json = line.substr(line.find(kKey) + kKey.size());
    json.remove_suffix(1);
    const Document document = Document::Parse(json);
    connection.Insert({parsed.View()["database"].Text(), parsed.View()["collection"].Text()},
                      {&document, 1});
  }
}

std::map<std::string, std::string> FilesIn(const fs::path& folder) {
  std::map<std::string, std::string> files;
  for (const fs::path& file : fs::recursive_directory_iterator(folder)) {
    if (fs::is_regular_file(file))
      files[file.lexically_relative(folder)] = ReadSmallFile(file, size_t{1} << 28);
  }
  return files;
}

}  // namespace ridge::test

// The tests run as one, to share the server. This is how ctest learns that some were skipped.
int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  testing::InitGoogleMock(&argc, argv);
  if (RUN_ALL_TESTS() != 0) return 1;
  return testing::UnitTest::GetInstance()->skipped_test_count() > 0 ? kSkipped : 0;
}
