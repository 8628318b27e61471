#include "team/mongo/connection.hpp"

#include <algorithm>
#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "base/text.hpp"
#include "team/mongo/driver.hpp"

namespace ridge::mongo {
namespace {

constexpr int32_t kConnectTimeoutMs = 3000;
constexpr int32_t kLoginMs = 1500;       // For looking up the host's name, and the password's hash.
constexpr int32_t kServerCodesKept = 2;  // The driver's "error API version".

template <typename Handle>
using Owned = std::unique_ptr<Handle, void (*)(Handle*)>;

Document Durably() { return std::move(Document().Text("w", "majority")); }

bool TakesPassword(const char* mechanism) {
  return !mechanism || ToUpper(mechanism).starts_with("SCRAM") || ToUpper(mechanism) == "PLAIN";
}

std::shared_ptr<Uri> MakeUri(const Address& address) {
  const Driver& driver = TheDriver();
  DriverError unsafe_to_show;
  Uri* parsed = driver.mongoc_uri_new_with_error(address.uri.c_str(), &unsafe_to_show);
  if (!parsed) {
    throw UsageError(
        "the database's address is malformed; a URI looks like "
        "mongodb://USER@HOST:PORT/?replicaSet=NAME&tls=true, with other signs percent-encoded");
  }
  std::shared_ptr<Uri> uri(parsed, driver.mongoc_uri_destroy);
  if (!address.user.empty()) driver.mongoc_uri_set_username(parsed, address.user.c_str());
  const char* user = driver.mongoc_uri_get_username(parsed);
  std::string password = address.password;
  if (password.empty() && user && !driver.mongoc_uri_get_password(parsed) &&
      TakesPassword(driver.mongoc_uri_get_auth_mechanism(parsed))) {
    password = address.ask_password(user);
  }
  if (!password.empty()) driver.mongoc_uri_set_password(parsed, password.c_str());
  return uri;
}

// Sets the time limit for connecting, unless the URI has one. Returns that for the whole login.
std::chrono::milliseconds LimitLoginTime(Uri* uri) {
  const Driver& driver = TheDriver();
  const int32_t connect =
      driver.mongoc_uri_get_option_as_int32(uri, "connecttimeoutms", kConnectTimeoutMs);
  const int32_t select = driver.mongoc_uri_get_option_as_int32(uri, "serverselectiontimeoutms", 0);
  driver.mongoc_uri_set_option_as_int32(uri, "connecttimeoutms", connect);
  return std::chrono::milliseconds(int64_t{std::max(connect, select)} + kLoginMs);
}

struct Login {
  std::shared_ptr<Client> client;  // Null if it failed.
  DriverError error;
};

Login LogIn(const std::shared_ptr<Uri>& uri) {
  const Driver& driver = TheDriver();
  Login login;
  Client* made = driver.mongoc_client_new_from_uri_with_error(uri.get(), &login.error);
  if (!made) return login;
  login.client.reset(made, driver.mongoc_client_destroy);
  driver.mongoc_client_set_error_api(made, kServerCodesKept);
  if (!driver.mongoc_client_command_simple(made, "admin", Document().Integer("ping", 1).Get(),
                                           driver.primary, nullptr, &login.error)) {
    login.client.reset();
  }
  return login;
}

Owned<Collection> Open(Client* client, const Namespace& place) {
  const Driver& driver = TheDriver();
  return {
      driver.mongoc_client_get_collection(client, place.database.c_str(), place.collection.c_str()),
      driver.mongoc_collection_destroy};
}

Error Unreachable(std::string_view hosts, std::string_view why) {
  return Error("cannot reach the database at {} ({}); check the address, and that it runs", hosts,
               why);
}

}  // namespace

Connection::Connection(const Address& address) : hosts_(HostsOf(address.uri)) {
  const std::shared_ptr<Uri> uri = MakeUri(address);
  if (const char* user = TheDriver().mongoc_uri_get_username(uri.get())) user_ = user;
  const std::chrono::milliseconds limit = LimitLoginTime(uri.get());

  // The driver's timeouts cover neither a name server nor a peer that stalls halfway.
  std::packaged_task<Login()> task([uri] { return LogIn(uri); });
  std::future<Login> pending = task.get_future();
  std::thread worker(std::move(task));
  if (pending.wait_for(limit) != std::future_status::ready) {
    worker.detach();
    throw Unreachable(hosts_, "no answer");
  }
  worker.join();  // Or OpenSSL's clean-up of the thread could overlap with that of the process.
  const Login login = pending.get();
  if (!login.client) Fail("admin", login.error);
  client_ = login.client;
}

void Connection::Fail(const std::string& database, const DriverError& error) const {
  std::string_view why = error.message.data();
  if (error.domain == DriverError::kClient && error.code == DriverError::kLoginFailed)
    throw Error("the database at {} refused the login of '{}'; check the user and the password",
                hosts_, user_);
  if (error.domain == DriverError::kServerSelection) {
    // What happened to each host follows a fixed preface, in brackets.
    const size_t open = why.find('[');
    if (open != std::string_view::npos) why = why.substr(open + 1, why.rfind(']') - open - 1);
    throw Unreachable(hosts_, why);
  }
  if (error.domain == DriverError::kStream)
    throw Error("lost the connection to the database at {} ({}); try again", hosts_, why);
  Refuse(database, error.code, why);
}

void Connection::Refuse(const std::string& database, int64_t code, std::string_view why) const {
  if (code != Refusal::kUnauthorized)
    throw Refusal(code, Format("the database at {} reports: {}", hosts_, why));
  if (user_.empty())
    throw Refusal(code, Format("the database at {} needs a login; name the user", hosts_));
  throw Refusal(code, Format("'{}' lacks permission for {} at {}; ask for the role read there, or "
                             "readWrite to import and remove",
                             user_, database, hosts_));
}

Document Connection::Run(const std::string& database, const Document& command) {
  const Driver& driver = TheDriver();
  Bson reply;
  DriverError error;
  const bool is_done = driver.mongoc_client_command_simple(
      client_.get(), database.c_str(), command.Get(), driver.primary, &reply, &error);
  const Owned<Bson> owned(&reply, driver.bson_destroy);
  if (!is_done) Fail(database, error);
  return Document::CopyOf(&reply);
}

Document Connection::Write(const std::string& database, Document& command) {
  Document reply = Run(database, command.Nested("writeConcern", Durably()));
  for (const Field& fault : {reply.View()["writeErrors"]["0"], reply.View()["writeConcernError"]}) {
    if (fault) Refuse(database, fault["code"].integer, fault["errmsg"].bytes);
  }
  return reply;
}

void Connection::Insert(const Namespace& into, std::span<const Document> documents) {
  std::vector<const Bson*> pointers(documents.size());
  std::ranges::transform(documents, pointers.begin(), &Document::Get);
  Document options;
  options.Boolean("validate", false).Nested("writeConcern", Durably());
  DriverError error;
  if (!TheDriver().mongoc_collection_insert_many(Open(client_.get(), into).get(), pointers.data(),
                                                 pointers.size(), options.Get(), nullptr, &error)) {
    Fail(into.database, error);
  }
}

int64_t Connection::Fill(const Namespace& into, const DocumentSource& make) {
  constexpr size_t kBatchBytes = size_t{12} << 20;
  constexpr size_t kBatchDocuments = 20'000;
  std::vector<Document> batch;
  size_t batch_bytes = 0;
  int64_t count = 0;
  std::future<void> sending;
  make([&](Document& document) {
    ++count;
    batch_bytes += batch.emplace_back(std::move(document)).Bytes();
    if (batch_bytes < kBatchBytes && batch.size() < kBatchDocuments) return;
    if (sending.valid()) sending.get();
    batch_bytes = 0;
    sending =
        std::async(std::launch::async, &Connection::Insert, this, into, std::exchange(batch, {}));
  });
  if (sending.valid()) sending.get();
  if (!batch.empty()) Insert(into, batch);
  return count;
}

void Connection::Find(const Namespace& in, const Document& filter, const Document& sort,
                      const std::function<void(const Field&)>& visit) {
  const Driver& driver = TheDriver();
  const Owned<Collection> collection = Open(client_.get(), in);
  const Owned<Cursor> cursor(
      driver.mongoc_collection_find_with_opts(
          collection.get(), filter.Get(), Document().Nested("sort", sort).Get(), driver.primary),
      driver.mongoc_cursor_destroy);
  for (const Bson* document = nullptr; driver.mongoc_cursor_next(cursor.get(), &document);)
    visit(Field::Of(document));
  DriverError error;
  if (driver.mongoc_cursor_error(cursor.get(), &error)) Fail(in.database, error);
}

int64_t Connection::Count(const Namespace& in) {
  return Run(in.database, Document().Text("count", in.collection)).View()["n"].integer;
}

std::vector<std::string> Connection::Collections(const std::string& database) {
  const Document reply =
      Run(database,
          Document::Parse(
              R"({"listCollections": 1, "nameOnly": true, "filter": {"type": "collection"}})"));
  std::vector<std::string> names;
  for (const Field& collection : reply.View()["cursor"]["firstBatch"].Children()) {
    if (!collection["name"].bytes.starts_with("system."))
      names.push_back(collection["name"].Text());
  }
  std::ranges::sort(names);
  return names;
}

void Connection::WriteIfThere(const std::string& database, Document& command) {
  try {
    Write(database, command);
  } catch (const Refusal& refusal) {
    if (refusal.Code() != Refusal::kNoSuchCollection) throw;
  }
}

void Connection::Drop(const Namespace& place) {
  WriteIfThere(place.database, Document().Text("drop", place.collection));
}

void Connection::RenameOver(const Namespace& place, const std::string& target) {
  WriteIfThere("admin", Document()
                            .Text("renameCollection", place.database + "." + place.collection)
                            .Text("to", place.database + "." + target)
                            .Boolean("dropTarget", true));
}

}  // namespace ridge::mongo
