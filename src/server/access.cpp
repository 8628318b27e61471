#include "server/access.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <unistd.h>

#include "base/file.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr size_t kShortestToken = 16;
constexpr size_t kLongestToken = 1024;

// "::1" of "[::1]:8050".
std::string_view WithoutPort(std::string_view host) {
  if (host.starts_with('[')) return host.substr(1, host.find(']') - 1);
  return std::ranges::count(host, ':') == 1 ? host.substr(0, host.find(':')) : host;
}

// Takes as long wherever the first difference lies.
bool IsSameSecret(std::string_view given, std::string_view secret) {
  if (given.size() != secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= given[i] ^ secret[i];
  return difference == 0;
}

std::string TokenOf(const Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string_view header = request.authorization;
  if (EqualsIgnoringCase(header.substr(0, kScheme.size()), kScheme)) {
    return std::string(Trim(header.substr(kScheme.size())));
  }
  const std::vector<std::string> given = request.query.All(kTokenParameter);
  return given.empty() ? "" : given.front();
}

}  // namespace

std::optional<Response> Access::Refusal(const Request& request) const {
  const std::string_view host = WithoutPort(request.host);
  const auto is_host = [&](const std::string& allowed) {
    return EqualsIgnoringCase(WithoutPort(allowed), host);
  };
  if (!IsLoopback(host) && std::ranges::none_of(allowed_hosts, is_host)) {
    return ErrorResponse(Status::kForbidden,
                         "this server does not answer to that host name; see --allowed-host");
  }
  if (!IsSameSecret(TokenOf(request), token)) {
    return ErrorResponse(Status::kUnauthorized,
                         "the token is missing or wrong; use the whole address that Ridge printed");
  }
  return std::nullopt;
}

std::string RandomToken() {
  std::array<uint64_t, 2> bits{};
  if (getentropy(bits.data(), sizeof bits) != 0) {
    throw Error("cannot make a random token: {}; give --token-file", std::strerror(errno));
  }
  return Format("{:016x}{:016x}", bits[0], bits[1]);
}

std::string ReadToken(const std::filesystem::path& file) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string text = ReadSmallFile(file);
  if (text.starts_with(kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  const std::string_view token = Trim(text);
  const bool is_word = std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; });
  if (!is_word || token.size() < kShortestToken || token.size() > kLongestToken) {
    throw Error(
        "{} must hold one word of {} to {} ASCII characters; `openssl rand -hex 16` makes one",
        file.string(), kShortestToken, kLongestToken);
  }
  return std::string(token);
}

bool IsLoopback(std::string_view host) {
  return EqualsIgnoringCase(host, "localhost") || host == "127.0.0.1" || host == "::1";
}

}  // namespace ridge
