#pragma once

#include <functional>
#include <optional>
#include <string>

#include "server/access.hpp"
#include "server/router.hpp"

namespace ridge {

// HTTP on libevent. One thread serves all connections and refuses what is malformed, too large or
// not allowed, so idle clients cost nothing and a refusal never waits. Others work out the answers.
// It listens on `port`, or any if that is 0, or else on the usual one if that is free. It tells
// `announce` which, and answers until SIGINT or SIGTERM. Throws Error if it cannot listen.
void ServeHttp(const Router& router, const Access& access, const std::string& address,
               std::optional<int> port, const std::function<void(int port)>& announce);

// `text` as the value of a parameter in a URL.
std::string PercentEncoded(std::string_view text);

}  // namespace ridge
