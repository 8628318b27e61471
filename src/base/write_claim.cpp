#include "base/write_claim.hpp"

#include <cerrno>
#include <chrono>
#include <cstring>
#include <future>
#include <map>
#include <optional>
#include <thread>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/blocked_signals.hpp"
#include "base/error.hpp"
#include "base/process_mark.hpp"
#include "base/sidecar.hpp"
#include "base/transient_path.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto kRenewal = 2s;
// A claim from another machine has lapsed once it is seen to stand still for this long,
constexpr auto kPatience = 10s;
// or at once if it is older than the machines' clocks can be apart.
constexpr auto kLongAgo = 10min;

std::string JobRole(const WriteClaim::Share& share) {
  return Format("{}_{:x}_", kClaimRole, std::hash<std::string>()(share.job));
}

std::string RoleOf(const WriteClaim::Share& share) {
  return JobRole(share) + std::to_string(share.rank);
}

// A claim's file is empty until its process has seen that it has no rival.
struct ClaimState {
  bool is_granted = false;
  std::chrono::seconds renewed_at{};
};

// NFS shows a file's latest state only to those who open it.
std::optional<ClaimState> StateOf(const fs::path& file) {
  const int descriptor = open(file.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
  struct stat status = {};
  const int result = descriptor >= 0 ? fstat(descriptor, &status) : lstat(file.c_str(), &status);
  if (descriptor >= 0) close(descriptor);
  if (result != 0) return std::nullopt;
  return ClaimState{status.st_size > 0, std::chrono::seconds(status.st_mtime)};
}

// Rank 0 looks at all ranks of other jobs. The rest, which may be thousands, look at two.
std::function<bool(const Sidecar&)> RivalsOf(const WriteClaim::Share& share) {
  return [job = JobRole(share), own = RoleOf(share), rank = share.rank](const Sidecar& claim) {
    if (claim.role.starts_with(job)) return claim.role == own;
    return rank == 0 || claim.role.ends_with("_0") || claim.role.ends_with(Format("_{}", rank));
  };
}

bool IsClaim(const Sidecar& sidecar) { return sidecar.role.starts_with(kClaimRole); }

// Decides whether a process that has made its claim's file may go on.
class Contest {
 public:
  Contest(fs::path place, fs::path own_file)
      : place_(std::move(place)), own_file_(std::move(own_file)) {}

  bool Win(const std::function<bool(const Sidecar&)>& is_rival) {
    for (auto pause = 2ms;; pause = std::min(2 * pause, 250ms)) {
      bool must_wait = false;
      for (const Sidecar& sidecar : SidecarsAround(place_)) {
        if (!sidecar.is_for_target || !IsClaim(sidecar)) continue;
        if (sidecar.path == own_file_ || !is_rival(sidecar)) continue;
        const std::optional<ClaimState> state = StateOf(sidecar.path);
        if (!state) continue;
        const Life life = LifeOfRival(sidecar, *state);
        if (life == Life::kEnded) {
          ClearSidecar(sidecar, place_);
          continue;
        }
        // Of those that came at the same moment, all but the first by name give way.
        if (life == Life::kRuns && (state->is_granted || sidecar.path < own_file_)) return false;
        must_wait = true;
      }
      if (!must_wait) return true;
      if (Clock::now() - start_ > 2 * kPatience) return false;
      std::this_thread::sleep_for(pause);
    }
  }

 private:
  Life LifeOfRival(const Sidecar& rival, const ClaimState& state) {
    if (const Life life = LifeOf(rival.mark); life != Life::kUnknown) return life;
    const auto& [renewed_at, seen_at] =
        first_seen_.try_emplace(rival.path, state.renewed_at, Clock::now()).first->second;
    if (state.renewed_at != renewed_at) return Life::kRuns;
    const bool has_lapsed = made_at_ - renewed_at > kLongAgo || Clock::now() - seen_at > kPatience;
    return has_lapsed ? Life::kEnded : Life::kUnknown;
  }

  const fs::path place_;
  const fs::path own_file_;
  const Clock::time_point start_ = Clock::now();
  const std::chrono::seconds made_at_ = StateOf(own_file_).value_or(ClaimState{}).renewed_at;
  std::map<fs::path, std::pair<std::chrono::seconds, Clock::time_point>> first_seen_;
};

// Those on the way to `folder` that do not exist yet. They go with the object, if empty.
class NewFolders {
 public:
  explicit NewFolders(fs::path folder) {
    for (std::error_code error; !fs::exists(folder, error) && !error; folder = folder.parent_path())
      innermost_first_.push_back(folder);
  }
  ~NewFolders() {
    for (const fs::path& folder : innermost_first_) rmdir(folder.c_str());
  }
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;

 private:
  std::vector<fs::path> innermost_first_;
};

}  // namespace

// The claim's file, and the thread that renews it.
class WriteClaim::Ticket {
 public:
  Ticket(const fs::path& file, const fs::path& target) : folders_(file.parent_path()), file_(file) {
    if (const std::error_code error = Create())
      throw Error("cannot write {}: {}", target.string(), error.message());
    const BlockedSignals blocked;
    renewer_ = std::thread([this, released = release_.get_future()] {
      while (released.wait_for(kRenewal) == std::future_status::timeout)
        utimensat(AT_FDCWD, Path().c_str(), nullptr, AT_SYMLINK_NOFOLLOW);
    });
  }
  ~Ticket() {
    release_.set_value();
    renewer_.join();
  }
  Ticket(const Ticket&) = delete;
  Ticket& operator=(const Ticket&) = delete;

  [[nodiscard]] const fs::path& Path() const { return file_.Path(); }

 private:
  [[nodiscard]] std::error_code Create() const {
    // A writer that leaves may take a folder with it at this very moment.
    constexpr int kAttempts = 8;
    std::error_code error;
    for (int attempt = 0; attempt < kAttempts; ++attempt) {
      if (fs::create_directories(Path().parent_path(), error); error) continue;
      const int descriptor = open(Path().c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
      if (descriptor < 0 || close(descriptor) != 0) error.assign(errno, std::generic_category());
      if (error != std::errc::no_such_file_or_directory) break;
    }
    return error;
  }

  NewFolders folders_;
  TransientPath file_;
  std::promise<void> release_;
  std::thread renewer_;
};

WriteClaim::WriteClaim(const fs::path& target, const Share& share)
    : target_(target), share_(share) {
  const fs::path place = PlaceOf(target);
  ticket_ = std::make_unique<Ticket>(SidecarPath(place, RoleOf(share)), target);
  if (!Contest(place, ticket_->Path()).Win(RivalsOf(share))) RefuseSecondWriter(target);
  std::error_code only_slows_rivals;
  fs::resize_file(ticket_->Path(), 1, only_slows_rivals);
  if (share.rank != 0) return;
  // Only the holder of the claim has drafts, so these are left over, from whichever machine.
  for (const Sidecar& sidecar : SidecarsAround(place)) {
    const bool is_left_over = sidecar.is_for_target && !IsClaim(sidecar);
    if (is_left_over || LifeOf(sidecar.mark) == Life::kEnded) ClearSidecar(sidecar, place);
  }
}

WriteClaim::~WriteClaim() = default;

void WriteClaim::Confirm() const {
  if (StateOf(ticket_->Path())) return;
  throw Error("another ridge took over {} while this one stood still; choose another name",
              target_.string());
}

void WriteClaim::Publish(IfExists if_exists,
                         const std::function<void(const fs::path&)>& write) const {
  ridge::Publish(target_, if_exists, [&](const fs::path& fresh) {
    write(fresh);
    Confirm();
  });
}

std::string WriteClaim::MarkOfRankZero() const {
  const std::string role = RoleOf({share_.job, 0});
  for (const Sidecar& sidecar : SidecarsAround(PlaceOf(target_))) {
    if (sidecar.is_for_target && sidecar.role == role) return sidecar.mark;
  }
  return "";
}

bool WriteClaim::IsHeldBy(const std::string& mark) const {
  return !Contest(PlaceOf(target_), ticket_->Path()).Win([&](const Sidecar& claim) {
    return claim.mark == mark;
  });
}

void RefuseSecondWriter(const fs::path& target) {
  throw Error("another ridge is already writing {}; wait for it to end, or choose another name",
              target.string());
}

}  // namespace ridge
