#include "cli/share/server_options.hpp"

#include "base/terminal.hpp"
#include "server/http_server.hpp"
#include "server/routes.hpp"

namespace ridge {

void ServerOptions::Declare(Options& options) {
  options.Text("--address", address_, "IP", "Listen there, not on loopback; needs --token-file");
  options.Text("--token-file", token_file_, "FILE", "A lasting token, in place of a random one");
  options.List("--allowed-host", allowed_hosts_, "NAME", "Names by which clients reach the server");
  options.List("--source-dir", source_folders_, "DIR", "Show the kernels' source from there");
}

std::vector<std::filesystem::path> ServerOptions::SourceFolders() const {
  for (const std::string& folder : source_folders_) {
    if (!std::filesystem::is_directory(folder))
      throw UsageError("--source-dir: {} is no folder", folder);
  }
  return {source_folders_.begin(), source_folders_.end()};
}

void ServerOptions::Serve(Library& library, const std::string& view,
                          const Invocation& invocation) const {
  if (!IsLoopback(address_) && token_file_.empty()) {
    throw UsageError("--address {} lets other machines in, so it needs --token-file", address_);
  }
  Access access{token_file_.empty() ? RandomToken() : ReadToken(token_file_), allowed_hosts_};
  const bool is_any_address = address_ == "0.0.0.0" || address_ == "::";
  access.allowed_hosts.push_back(is_any_address ? "localhost" : address_);
  const std::string& host = access.allowed_hosts[is_any_address ? 0 : allowed_hosts_.size()];

  ServeHttp(AllRoutes(library), access, address_, port, [&](int bound) {
    // A lasting token stays out of the logs in which a deployment's output ends up.
    PrintOutput(Format("http://{}:{}/?token={}{}{}\n",
                       std::ranges::count(host, ':') > 1 ? Format("[{}]", host) : host, bound,
                       token_file_.empty() ? access.token : "TOKEN", view.empty() ? "" : "#",
                       view));
    if (invocation.quiet) return;
    if (!token_file_.empty()) PrintDiagnostic(Format("TOKEN is the word in {}.\n", token_file_));
    if (IsLoopback(address_)) {
      PrintDiagnostic(
          Format("From another machine, first run: ssh -L {0}:localhost:{0} HOST\n", bound));
    }
    PrintDiagnostic("Ctrl-C stops the server.\n");
  });
}

}  // namespace ridge
