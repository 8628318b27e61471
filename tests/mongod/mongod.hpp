#pragma once

#include <optional>
#include <string>
#include <vector>

#include "mongod/process.hpp"
#include "team/mongo/connection.hpp"

namespace ridge::test {

// A real MongoDB server of the test's own, on loopback, that demands a login.
class Mongod {
 public:
  static constexpr const char* kUser = "temp";
  static constexpr const char* kPassword = "p@ss/w:rd%Zq7";

  enum class Kind { kStandalone, kReplicaSetWithTls };

  // $RIDGE_MONGOD, or where scripts/setup installs it.
  static std::filesystem::path Program();

  // On any port for 0. Throws Error, having sent nothing there, if the port is another's.
  explicit Mongod(Kind kind = Kind::kStandalone, int port = 0);

  [[nodiscard]] int Port() const { return port_; }
  // Without the password.
  [[nodiscard]] std::string Uri(std::string_view user = kUser) const;
  [[nodiscard]] mongo::Connection Connect() const;

  // The command that runs Ridge with this server and the password in its environment.
  [[nodiscard]] std::vector<std::string> Ridge(const std::vector<std::string>& arguments) const;

  void Kill() { process_.reset(); }
  void Start();

 private:
  void PrepareReplicaSet();

  TempFolder folder_;
  int port_;
  std::vector<std::string> options_;
  std::string uri_options_;
  std::optional<Process> process_;
};

}  // namespace ridge::test
