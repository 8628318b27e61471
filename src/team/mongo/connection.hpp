#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "base/error.hpp"
#include "team/mongo/address.hpp"
#include "team/mongo/document.hpp"

namespace ridge::mongo {

struct Client;
struct DriverError;

// The server understood a request and refused it.
class Refusal : public Error {
 public:
  static constexpr int64_t kUnauthorized = 13, kNoSuchCollection = 26, kDuplicateKey = 11000;

  Refusal(int64_t code, const std::string& message) : Error("{}", message), code_(code) {}
  [[nodiscard]] int64_t Code() const { return code_; }

 private:
  int64_t code_;
};

// A collection's place.
struct Namespace {
  std::string database;
  std::string collection;
};

// Makes documents, and gives each away to `add`.
using DocumentSource = std::function<void(const std::function<void(Document&)>& add)>;

// One login, for one thread at a time. Reads go to the primary, and a write returns only once it
// would survive a crash or an election. Every method throws Error, with no password in it.
class Connection {
 public:
  // Logs in, or fails within 5 s unless the URI asks for longer timeouts.
  explicit Connection(const Address& address);

  Document Run(const std::string& database, const Document& command);
  Document Write(const std::string& database, Document& command);

  void Insert(const Namespace& into, std::span<const Document> documents);
  // Inserts in batches, and returns how many. One is sent while the next is made, so `make` must
  // not use the connection.
  int64_t Fill(const Namespace& into, const DocumentSource& make);
  // In the order of `sort`'s fields, or else as stored. What `visit` sees ends with the call.
  void Find(const Namespace& in, const Document& filter, const Document& sort,
            const std::function<void(const Field&)>& visit);
  int64_t Count(const Namespace& in);

  // Without views and the server's own collections.
  std::vector<std::string> Collections(const std::string& database);
  // These do nothing if the collection is not there.
  void Drop(const Namespace& place);
  void RenameOver(const Namespace& place, const std::string& target);

 private:
  [[noreturn]] void Fail(const std::string& database, const DriverError& error) const;
  [[noreturn]] void Refuse(const std::string& database, int64_t code, std::string_view why) const;
  void WriteIfThere(const std::string& database, Document& command);

  std::string hosts_;
  std::string user_;
  std::shared_ptr<Client> client_;
};

}  // namespace ridge::mongo
