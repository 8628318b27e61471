#include "mongod/mongod.hpp"

#include <cstdlib>

#include "base/file.hpp"
#include "base/user_cache.hpp"

namespace ridge::test {
namespace fs = std::filesystem;
namespace {

using mongo::Document;

int FreePort() {
  Socket socket;
  socket.Hold(0);
  return socket.Port();
}

}  // namespace

fs::path Mongod::Program() {
  const char* chosen = std::getenv("RIDGE_MONGOD");
  return chosen ? chosen : UserCache().value_or("") / "ridge/mongodb-8.0/bin/mongod";
}

Mongod::Mongod(Kind kind, int port) : port_(port != 0 ? port : FreePort()) {
  fs::create_directory(folder_.Path() / "data");
  if (kind == Kind::kReplicaSetWithTls) PrepareReplicaSet();
  Start();

  // Until there is a user, the server lets this machine set it up.
  mongo::Connection setup(
      {Format("mongodb://127.0.0.1:{}/?directConnection=true{}", port_, uri_options_)});
  if (kind == Kind::kReplicaSetWithTls) {
    setup.Run("admin", Document::Parse(Format(
                           R"({{"replSetInitiate": {{"_id": "set", "members": [{{"_id": 0,
                               "host": "127.0.0.1:{}"}}]}}}})",
                           port_)));
    WaitUntil("an election", [&] {
      const Document hello = setup.Run("admin", Document().Integer("hello", 1));
      return hello.View()["isWritablePrimary"].integer != 0;
    });
    uri_options_ += "&replicaSet=set";
  }
  setup.Run("admin", Document()
                         .Text("createUser", kUser)
                         .Text("pwd", kPassword)
                         .Texts("roles", std::vector<std::string>{"root"}));
}

void Mongod::PrepareReplicaSet() {
  const fs::path key = folder_.Write("key", "c2hhcmVkIGJ5IHRoZSBtZW1iZXJz");
  fs::permissions(key, fs::perms::owner_read);
  const Outcome made = RunProgram(
      {"openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", "/CN=127.0.0.1",
       "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", "private.pem", "-out", "public.pem"},
      folder_.Path());
  if (made.status != 0) throw Error("openssl failed: {}", made.err);
  const fs::path certificate = folder_.Path() / "public.pem";
  const fs::path both = folder_.Write(
      "both.pem", ReadSmallFile(folder_.Path() / "private.pem") + ReadSmallFile(certificate));
  options_ = {"--replSet=set",
              "--oplogSize=50",
              "--keyFile=" + key.string(),
              "--tlsMode=requireTLS",
              "--tlsCertificateKeyFile=" + both.string(),
              "--tlsCAFile=" + certificate.string(),
              "--tlsAllowConnectionsWithoutCertificates"};
  uri_options_ = "&tls=true&tlsCAFile=" + certificate.string();
}

void Mongod::Start() {
  std::vector<std::string> command = {
      Program(),
      "--dbpath=" + (folder_.Path() / "data").string(),
      "--bind_ip=127.0.0.1",
      Format("--port={}", port_),
      "--auth",
      "--nounixsocket",
      "--wiredTigerCacheSizeGB=0.25",
      "--setParameter=enableTestCommands=1",
      "--setParameter=scramSHA256IterationCount=5000",  // The fewest.

      "--setParameter=diagnosticDataCollectionEnabled=false"};
  command.insert(command.end(), options_.begin(), options_.end());
  process_.emplace(command);
  // It says this only once it has the port.
  WaitUntil("mongod", [&] {
    if (process_->HasEnded()) throw Error("mongod did not start:\n{}", process_->OutputSoFar());
    return process_->OutputSoFar().find("Waiting for connections") != std::string::npos;
  });
}

std::string Mongod::Uri(std::string_view user) const {
  return Format("mongodb://{}@127.0.0.1:{}/?authSource=admin{}", user, port_, uri_options_);
}

mongo::Connection Mongod::Connect() const {
  return mongo::Connection({.uri = Uri(), .password = kPassword});
}

std::vector<std::string> Mongod::Ridge(const std::vector<std::string>& arguments) const {
  std::vector<std::string> command = {"env", "RIDGE_DATABASE_URI=" + Uri() + "&appName=ridge",
                                      Format("RIDGE_DATABASE_PASSWORD={}", kPassword),
                                      BuildPath("ridge")};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return command;
}

}  // namespace ridge::test
