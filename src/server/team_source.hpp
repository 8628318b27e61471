#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>

#include "server/workload_source.hpp"
#include "team/fetch.hpp"

namespace ridge {

// The workloads in the team's database, by their short names. Each is fetched when it is first
// asked for, and again when an import has changed it.
class TeamSource : public WorkloadSource {
 public:
  // Serves those that team::EntriesCalled picks for `selection`.
  TeamSource(mongo::Address address, std::string selection);

  std::vector<WorkloadEntry> List() override;
  WorkloadFiles Locate(const std::string& id) override;

 private:
  struct Copies {
    std::mutex fetching;
    std::string revision;
    // The latest, and the one before it for the requests that are still reading that.
    std::unique_ptr<team::LocalCopy> latest, previous;
  };

  // On the shared connection, which is made anew if the server has restarted.
  void Ask(const std::function<void(mongo::Connection&)>& question);

  const mongo::Address address_;
  const std::string selection_;
  std::mutex mutex_;
  std::optional<mongo::Connection> connection_;
  std::map<std::string, std::string> names_;  // Of each id's database.
  std::map<std::string, std::shared_ptr<Copies>> copies_;
};

}  // namespace ridge
