#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "server/http.hpp"

namespace ridge {

// Which function answers which path.
class Router {
 public:
  // Called on several threads at once. What it throws becomes an error response.
  using Handler = std::function<Response(const Query&)>;

  // Any parameter but these is refused, since a misspelt filter would change numbers in silence.
  void Add(std::string path, std::vector<std::string> parameters, Handler handler);

  [[nodiscard]] Response Answer(const Request& request) const;

 private:
  struct Route {
    std::vector<std::string> parameters;
    Handler handler;
  };
  [[nodiscard]] const Route& Find(const Request& request) const;

  std::map<std::string, Route> routes_;
};

}  // namespace ridge
