// The collector's life in the program's process. ROCm's runtimes load the SDK when they find
// rocprofiler_configure there, and the SDK starts and ends its tools.

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>

#include <dlfcn.h>
#include <unistd.h>

#include "core/background.hpp"
#include "preload/hooks.hpp"
#include "rocm/collector.hpp"

namespace ridge::collector::rocm {
namespace {

struct Guest {
  Guest(Session& started_session, const char* sdk_file) : session(started_session), sdk(sdk_file) {}

  Session& session;
  const pid_t process = getpid();
  const Sdk sdk;
  Collector collector{session, sdk};
  Ticker ticker;
  std::atomic<bool> hard_exit_requested = false;
  std::atomic<bool> finished = false;
};

// Never destroyed.
Guest* guest = nullptr;

// A forked child inherits the SDK's exit handler, but neither the threads nor the GPU.
bool IsGuestHere() { return guest && guest->process == getpid(); }

void Guarded(void (Collector::*action)()) {
  try {
    (guest->collector.*action)();
  } catch (const std::exception& error) {
    guest->session.status->ReportProblem(error.what());
  }
}

void Finalize(void* /*tool_data*/) {
  if (!IsGuestHere()) return;
  guest->ticker.Stop();
  Guarded(&Collector::Finish);
  guest->finished = true;
}

// Only what a signal handler may do; the ticker does the work.
void FinishBeforeHardExit() {
  if (!IsGuestHere()) return;
  guest->hard_exit_requested = true;
  for (int waited = 0; !guest->finished && waited < 300; ++waited) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

void Start(const char* folder, const char* sdk_file) {
  const std::shared_ptr<record::LiveStatus> status = record::MapLiveStatus(folder);
  try {
    auto* session = new Session(folder, status);
    guest = new Guest(*session, sdk_file);
  } catch (const std::exception& error) {
    status->ReportProblem(Format("cannot record process {}: {}. Ridge needs ROCm 7.0 or later",
                                 getpid(), error.what()));
    return;
  }
  guest->ticker.Start(std::chrono::milliseconds(100), [] {
    if (guest->hard_exit_requested) Finalize(nullptr);
    Guarded(&Collector::Tick);
  });
  if (auto* hooks = static_cast<PreloadHooks*>(dlsym(RTLD_DEFAULT, kPreloadHooksSymbol))) {
    hooks->before_hard_exit = FinishBeforeHardExit;
  }
}

int Initialize(void (* /*finalize*/)(abi::ClientId), void* sdk_file) {
  try {
    Start(std::getenv(record::kSessionVariable), static_cast<const char*>(sdk_file));
  } catch (const std::exception&) {
    // The launcher has ended, so there is nobody to record for.
  }
  return guest ? 0 : -1;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] abi::ConfigureResult* rocprofiler_configure(
    uint32_t /*version*/, const char* /*runtime_version*/, uint32_t /*priority*/,
    abi::ClientId* client) {
  // The program may bring its own copy of the SDK, and the one that calls is the one to use.
  Dl_info caller{};
  if (!std::getenv(record::kSessionVariable) || !dladdr(__builtin_return_address(0), &caller)) {
    return nullptr;
  }
  client->name = "ridge";
  static abi::ConfigureResult result{sizeof result, Initialize, Finalize,
                                     const_cast<char*>(caller.dli_fname)};
  return &result;
}

}  // namespace ridge::collector::rocm
