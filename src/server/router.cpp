#include "server/router.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "server/access.hpp"

namespace ridge {

void Router::Add(std::string path, std::vector<std::string> parameters, Handler handler) {
  routes_[std::move(path)] = {std::move(parameters), std::move(handler)};
}

const Router::Route& Router::Find(const Request& request) const {
  const auto found = routes_.find(request.path);
  if (found == routes_.end()) throw HttpError(Status::kNotFound, "there is no such route");
  const std::vector<std::string>& known = found->second.parameters;
  for (const std::string& name : request.query.Names()) {
    if (name == kTokenParameter || std::ranges::count(known, name) > 0) continue;
    throw UsageError("{} has no parameter '{}'; it takes {}", request.path, name,
                     known.empty() ? "none" : Join(known, ", "));
  }
  return found->second;
}

Response Router::Answer(const Request& request) const {
  try {
    return Find(request).handler(request.query);
  } catch (const HttpError& error) {
    return ErrorResponse(error.status, error.what());
  } catch (const UsageError& error) {
    return ErrorResponse(Status::kBadRequest, error.what());
  } catch (const Error& error) {
    return ErrorResponse(Status::kUnprocessable, error.what());
  } catch (const std::exception& error) {
    return ErrorResponse(Status::kInternalError, error.what());
  }
}

}  // namespace ridge
