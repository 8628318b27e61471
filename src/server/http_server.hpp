#pragma once

#include <memory>
#include <string>

#include "server/access.hpp"
#include "server/router.hpp"

namespace ridge {

// HTTP on libevent. One thread serves all connections and refuses what is malformed, too large or
// not allowed, so idle clients cost nothing and a refusal never waits. Others work out the answers.
class HttpServer {
 public:
  HttpServer(const Router& router, Access access);
  ~HttpServer();

  // Returns the port, which the system chooses if `port` is 0; nothing if it is in use. Throws
  // Error for any other failure.
  std::optional<int> Listen(const std::string& address, int port);

  // Answers until SIGINT or SIGTERM.
  void Run();

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

// `text` as the value of a parameter in a URL.
std::string PercentEncoded(std::string_view text);

}  // namespace ridge
