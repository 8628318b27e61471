#include "team/mongo/address.hpp"

#include <algorithm>

#include "base/error.hpp"

namespace ridge::mongo {
namespace {

constexpr size_t kNone = std::string_view::npos;

}  // namespace

std::string UriOfHost(const std::string& host, std::optional<int> port) {
  const auto colons = std::ranges::count(host, ':');
  const bool is_bare_ipv6 = colons > 1 && !host.starts_with('[');
  const bool has_port = colons > 0 && !is_bare_ipv6 && !host.ends_with(']');
  if (host.find_first_of("@/?,% ") != kNone || (has_port && port))
    throw UsageError("-H takes one host's name or address; for anything more, use --uri");
  return Format("mongodb://{}{}/?authSource=admin", is_bare_ipv6 ? Format("[{}]", host) : host,
                has_port ? "" : Format(":{}", port.value_or(kDefaultPort)));
}

std::string HostsOf(std::string_view uri) {
  const size_t body = FindUriBody(uri);
  if (body == kNone) throw UsageError("the database's URI must start with mongodb://");
  std::string_view rest = uri.substr(body);
  if (const size_t at = rest.rfind('@'); at != kNone) {
    if (rest.find_first_of("@/?") < at) {
      throw UsageError(
          "in the database's URI, write '@' as %40 except before the host, and '/' and '?' in a "
          "password as %2F and %3F; or put the password in RIDGE_DATABASE_PASSWORD");
    }
    rest.remove_prefix(at + 1);
  }
  return std::string(rest.substr(0, rest.find_first_of("/?")));
}

size_t FindUriBody(std::string_view text) {
  for (const std::string_view scheme : {"mongodb://", "mongodb+srv://"}) {
    if (const size_t start = text.find(scheme); start != kNone) return start + scheme.size();
  }
  return kNone;
}

}  // namespace ridge::mongo
