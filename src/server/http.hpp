#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"

// Requests and responses, apart from how they travel.
namespace ridge {

enum class Status : uint16_t {
  kOk = 200,
  kBadRequest = 400,
  kUnauthorized = 401,
  kForbidden = 403,
  kNotFound = 404,
  kMethodNotAllowed = 405,
  kUnprocessable = 422,
  kInternalError = 500,
};

// A refusal with a status of its own. A plain UsageError is 400, and any other Error 422.
class HttpError : public Error {
 public:
  template <typename... Args>
  HttpError(Status code, fmt::format_string<Args...> pattern, Args&&... arguments)
      : Error(pattern, std::forward<Args>(arguments)...), status(code) {}

  Status status;
};

// A query string, decoded. Parameters with an empty value are left out, as forms and dashboards
// send those for "any". Every getter throws UsageError for a value that it cannot take.
class Query {
 public:
  void Add(std::string name, std::string value);

  [[nodiscard]] std::vector<std::string> Names() const;
  // A value for each occurrence.
  [[nodiscard]] std::vector<std::string> All(std::string_view name) const;
  // The same, with each also cut at its commas.
  [[nodiscard]] std::vector<std::string> List(std::string_view name) const;
  [[nodiscard]] std::optional<std::string> Text(std::string_view name) const;
  [[nodiscard]] std::string Required(std::string_view name) const;
  [[nodiscard]] std::optional<int64_t> Integer(std::string_view name, int64_t lowest,
                                               int64_t highest) const;
  [[nodiscard]] std::vector<int64_t> Integers(std::string_view name, int64_t lowest,
                                              int64_t highest) const;

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> values_;
};

struct Request {
  std::string path;
  Query query;
  std::string host;  // Headers; empty if absent.
  std::string authorization;
};

struct Response {
  std::string body;
  std::string content_type = "application/json";
  Status status = Status::kOk;
};

// {"error": message}
Response ErrorResponse(Status status, std::string_view message);

}  // namespace ridge
