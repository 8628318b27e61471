#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "team/mongo/address.hpp"

namespace ridge {

namespace team {
class LocalCopy;
}

// What a path starts with if it names a stored workload.
inline constexpr std::string_view kStoredPrefix = "db:";

// How a command reaches the team's database, and the workloads that it has fetched from there.
class DatabaseAccess {
 public:
  // `uri` is the value of --uri, or empty.
  DatabaseAccess(std::string uri, bool quiet);

  [[nodiscard]] bool HasUriOption() const { return !uri_.empty(); }
  // At `uri`, or else at --uri or $RIDGE_DATABASE_URI. A password that it lacks is taken from
  // $RIDGE_DATABASE_PASSWORD, or asked for once.
  [[nodiscard]] mongo::Address GetAddress(std::string uri = "") const;

  // `path` itself, or for db:NAME a copy of that workload, which lasts as long as this object.
  std::string Locate(const std::string& path);

 private:
  std::string uri_;
  bool quiet_;
  std::shared_ptr<std::string> password_ = std::make_shared<std::string>();
  std::map<std::string, std::shared_ptr<team::LocalCopy>> copies_;
};

// Overwrites the database's passwords and URIs in the process's own arguments, which ps shows to
// every user of the machine.
void HideDatabaseSecrets(int argc, char** argv);

// A message may quote an argument, and that may be a URI with a password, typed in the wrong place.
std::string WithoutDatabaseUris(std::string message, const std::vector<std::string>& arguments);

}  // namespace ridge
