#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "server/http.hpp"

namespace ridge {

inline constexpr std::string_view kTokenParameter = "token";

// Who may ask. The token keeps out the machine's other users. The check of the Host header keeps
// out web pages that point a name of their own at this address.
struct Access {
  std::string token;
  std::vector<std::string> allowed_hosts;  // Besides the names of loopback. Any port will do.

  // Nothing if the request may go on.
  [[nodiscard]] std::optional<Response> Refusal(const Request& request) const;
};

std::string RandomToken();

// Throws Error unless the file holds one word that is fit to be a token.
std::string ReadToken(const std::filesystem::path& file);

bool IsLoopback(std::string_view host);

}  // namespace ridge
