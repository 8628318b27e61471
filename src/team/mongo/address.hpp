#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

namespace ridge::mongo {

inline constexpr int kDefaultPort = 27018;  // rocprof-compute's, not MongoDB's own.

// Where the server is, and who logs in. Only HostsOf(uri) may be shown.
struct Address {
  std::string uri;
  std::string user;  // These two override the URI's.
  std::string password;
  // Called if the user needs a password and has none.
  std::function<std::string(const std::string& user)> ask_password;
};

// The URI that rocprof-compute would connect to. Throws UsageError unless `host` is one.
std::string UriOfHost(const std::string& host, std::optional<int> port);

// "host:port,host:port". Throws UsageError if that cannot be told from a password.
std::string HostsOf(std::string_view uri);

// Where a MongoDB URI in `text` continues after its scheme, or npos.
size_t FindUriBody(std::string_view text);

}  // namespace ridge::mongo
