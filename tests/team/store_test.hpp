#pragma once

#include <map>
#include <string>
#include <vector>

#include <gmock/gmock.h>

#include "mongod/mongod.hpp"
#include "support/imported.hpp"

namespace ridge::test {

using Words = std::vector<std::string>;

// The synthetic MI200 workload, to be edited. It has nothing private, so it is stored as it is.
struct Mi200 : Sample {
  Mi200() : Sample("synthetic-mi200") { Replace("sysinfo.csv", "./app --size 1024,node7", "app,"); }
  // Another recording of the program, with `counter` in place of TCC_HIT_sum.
  explicit Mi200(std::string_view counter) : Mi200() {
    Replace("pmc_perf.csv", "TCC_HIT_sum", counter);
  }
};

// These tests share one server, and each has a team of its own on it.
class Store : public testing::Test {
 protected:
  void SetUp() override;

  static Mongod& Server();
  static Outcome Ridge(const Words& arguments) { return RunProgram(Server().Ridge(arguments)); }
  // The JSON report of everything. Throws Error if there is none.
  static std::string Report(const std::string& path, const Mongod& server = Server());

  [[nodiscard]] Words ImportArguments(const std::filesystem::path& path,
                                      const Words& more = {}) const;
  Outcome Import(const std::filesystem::path& path, const Words& more = {}) const {
    return Ridge(ImportArguments(path, more));
  }
  // Of this team's only workload.
  [[nodiscard]] std::string Stored() const { return "db:" + team_ + "/"; }
  [[nodiscard]] std::string Database() const;
  [[nodiscard]] std::filesystem::path Export(const Words& more = {});

  // The value of a field in each document of one of its collections, as text.
  [[nodiscard]] Words Column(const std::string& collection, std::string_view field) const;
  // Its collections, with "ridge.files" and so on for those named after a generation.
  [[nodiscard]] Words Collections() const;
  // Inserts the documents of a file in tests/fixtures/database, after replacing texts in it.
  void Restore(std::string_view fixture,
               const std::map<std::string, std::string>& edits = {}) const;

  std::string team_;
  TempFolder scratch_;
};

// The contents of every file below the folder, by name.
std::map<std::string, std::string> FilesIn(const std::filesystem::path& folder);

inline void PrintTo(const Outcome& outcome, std::ostream* out) {
  *out << "status " << outcome.status << ": " << outcome.err;
}

MATCHER_P(Says, text, "") { return arg.status == 0 && arg.err.find(text) != std::string::npos; }

MATCHER_P2(FailsWith, status, text, "") {
  return arg.status == status && arg.err.find(text) != std::string::npos;
}

}  // namespace ridge::test
