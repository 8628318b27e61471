#include "server/team_source.hpp"

#include <utility>

#include "server/http.hpp"

namespace ridge {
namespace {

// The old tool leaves an entry as it is when it appends to the tables.
std::string RevisionOf(mongo::Connection& connection, const team::Entry& entry) {
  if (!entry.IsFromOldTool()) return entry.generation;
  return Format("{}-{}", entry.imported_at, connection.Count({entry.name, "pmc_perf"}));
}

}  // namespace

TeamSource::TeamSource(mongo::Address address, std::string selection)
    : address_(std::move(address)), selection_(std::move(selection)) {}

void TeamSource::Ask(const std::function<void(mongo::Connection&)>& question) {
  const std::scoped_lock lock(mutex_);
  try {
    if (connection_) return question(*connection_);
  } catch (const Error&) {
    connection_.reset();
  }
  question(connection_.emplace(address_));
}

std::vector<WorkloadEntry> TeamSource::List() {
  std::vector<WorkloadEntry> listed;
  Ask([&](mongo::Connection& connection) {
    const std::vector<team::Entry> entries =
        team::EntriesCalled(team::ListEntries(connection), selection_);
    if (entries.empty() && !selection_.empty() && !selection_.ends_with('/'))
      throw Error("no stored workload is called '{}'; see ridge database --list", selection_);
    names_.clear();
    for (const team::Entry& entry : entries) {
      if (names_.emplace(entry.ShortName(), entry.name).second)
        listed.push_back({entry.ShortName(), entry.imported_at});
    }
    std::erase_if(copies_, [&](const auto& copy) { return !names_.contains(copy.first); });
  });
  return listed;
}

WorkloadFiles TeamSource::Locate(const std::string& id) {
  std::optional<team::Entry> entry;
  std::string revision;
  std::shared_ptr<Copies> copies;
  const auto look_up = [&](mongo::Connection& connection) {
    if (const auto name = names_.find(id); name != names_.end())
      entry = team::FindEntry(connection, name->second);
    if (!entry) return;
    revision = RevisionOf(connection, *entry);
    copies = copies_.try_emplace(id, std::make_shared<Copies>()).first->second;
  };
  Ask(look_up);
  if (!entry) {
    List();
    Ask(look_up);
  }
  if (!entry) throw HttpError(Status::kNotFound, "there is no workload '{}'", id);

  const std::scoped_lock lock(copies->fetching);
  if (!copies->latest || copies->revision != revision) {
    mongo::Connection own(address_);  // A download must not hold up other requests.
    auto fresh = std::make_unique<team::LocalCopy>(own, *entry, id);
    copies->previous = std::exchange(copies->latest, std::move(fresh));
    copies->revision = revision;
  }
  return {copies->latest->Path(), revision};
}

}  // namespace ridge
