#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// Reads exported files as viewers do, with none of Ridge's own readers. Whatever a viewer would
// refuse or draw wrongly fails the test.
namespace ridge::test {

struct Shown {
  std::string track;  // Its name; tracks with the same name get "#2" and so on.
  std::string category;
  std::string name;
  int64_t begin_ns = 0;
  int64_t end_ns = 0;
  size_t depth = 0;
  std::string flow;
  std::map<std::string, std::string> arguments;

  // "track|name|begin-end", with a ">" before the name for each level of depth.
  [[nodiscard]] std::string Line() const;
};

struct View {
  std::vector<std::string> processes;  // "pid name".
  std::vector<Shown> slices;
  std::vector<Shown> instants;
  std::vector<std::string> readings;  // "track|time|value".

  [[nodiscard]] std::vector<std::string> Lines() const;
  [[nodiscard]] const Shown& Slice(std::string_view name) const;
};

bool HasProtoc();
// Runs protoc on a message of the type Trace, with the schema in $RIDGE_PERFETTO_PROTO if it is
// set.
std::string Protoc(std::string_view mode, const std::filesystem::path& input);

View ViewInPerfetto(const std::filesystem::path& file);
// By the rules of import-chrome.cpp in Tracy 0.13.
View ViewInTracy(const std::filesystem::path& file);

}  // namespace ridge::test

#define SKIP_WITHOUT_PROTOC() \
  if (!ridge::test::HasProtoc()) GTEST_SKIP() << "protoc (protobuf-compiler) is not installed"
