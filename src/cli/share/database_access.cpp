#include "cli/share/database_access.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include <unistd.h>

#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "team/fetch.hpp"

namespace ridge {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr std::string_view kMask = "***";

std::string Environment(const char* name) {
  const char* value = std::getenv(name);
  return value ? value : "";
}

// Like the old tool's prompt, getpass reads standard input where there is no terminal.
std::string AskPassword(const std::string& user) {
  std::string password = Environment("RIDGE_DATABASE_PASSWORD");
  if (password.empty()) {
    const char* typed = getpass(Format("Password of {}: ", Printable(user)).c_str());
    password = typed ? typed : "";
  }
  if (password.empty())
    throw Error("'{}' needs a password; type it, or set RIDGE_DATABASE_PASSWORD", user);
  return password;
}

// Where the value starts in `-p`, `-pVALUE`, `-ip`, `--password` or `--password=VALUE`.
size_t PasswordOffset(std::string_view argument) {
  for (const std::string_view name : {"--password=", "--password"}) {
    if (argument.starts_with(name)) return name.size();
  }
  const size_t letter = argument.find_first_not_of("irlqV", 1);
  return argument.starts_with('-') && letter != kNone && argument[letter] == 'p' ? letter + 1
                                                                                 : kNone;
}

}  // namespace

DatabaseAccess::DatabaseAccess(std::string uri, bool quiet) : uri_(std::move(uri)), quiet_(quiet) {}

mongo::Address DatabaseAccess::GetAddress(std::string uri) const {
  if (uri.empty()) uri = HasUriOption() ? uri_ : Environment("RIDGE_DATABASE_URI");
  if (uri.empty()) {
    throw UsageError(
        "say where the database is, with --uri mongodb://USER@HOST:PORT or RIDGE_DATABASE_URI");
  }
  return {.uri = uri, .ask_password = [password = password_](const std::string& user) {
            if (password->empty()) *password = AskPassword(user);
            return *password;
          }};
}

std::string DatabaseAccess::Locate(const std::string& path) {
  if (!path.starts_with(kStoredPrefix)) return path;
  if (path == kStoredPrefix) throw UsageError("db: takes a name; see ridge database --list");
  std::shared_ptr<team::LocalCopy>& copy = copies_[path];
  if (copy) return copy->Path();
  mongo::Connection connection(GetAddress());
  copy = std::make_shared<team::LocalCopy>(
      connection, team::OnlyEntryCalled(connection, path.substr(kStoredPrefix.size())), path);
  for (const Note& note : copy->Notes()) {
    if (!quiet_) PrintDiagnostic(Format("note: {}\n", Printable(note.message)));
  }
  return copy->Path();
}

void HideDatabaseSecrets(int argc, char** argv) {
  const std::span arguments(argv, argc);
  const bool takes_password = std::ranges::count(arguments, std::string_view("database")) > 0;
  bool is_password = false;
  for (char* argument : arguments) {
    const std::string_view text = argument;
    size_t first = is_password ? 0 : mongo::FindUriBody(text);
    if (first == kNone && takes_password) first = PasswordOffset(text);
    is_password = !is_password && first == text.size();
    if (first != kNone) std::fill(argument + first, argument + text.size(), '\0');
  }
}

std::string WithoutDatabaseUris(std::string message, const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    const size_t body = mongo::FindUriBody(argument);
    if (body >= argument.size()) continue;
    const std::string secret = argument.substr(body);
    for (size_t at = 0; (at = message.find(secret, at)) != kNone; at += kMask.size())
      message.replace(at, secret.size(), kMask);
  }
  return message;
}

}  // namespace ridge
