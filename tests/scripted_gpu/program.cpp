// A program for the scripted GPU. Its arguments are its script, and it prints the work done.
//
//   NAME=SIZE        launch a kernel           data:N, seed        change its buffer, or its seed
//   repeat:N ... )   a loop                    graph:N ... )       capture, and launch N times
//   child ... )      in a forked child that ends with _exit; the parent waits for it
//   threads:N ... )  in N threads at once      push:NAME, pop      NVTX ranges
//   start, stop      cuProfilerStart and Stop  module:FILE         load a cubin
//   lower, raise     the flag                  profiler            subscribe to CUPTI
//   loader, listener a thread that may wake    pool                threads that cannot
//   call:NAME        a call of the driver      gpu:N, host         where its memory is
//   again            launch the last graph     blocks:N            of the next launches
//   queue:N          the launches' stream handle
//   noise:SEED       in times and counts       unit:NS             the time of a unit of work
//   other_buffer, context, open:FILE, spoil (the next kernel's record)
//   stream:N, mark:NAME, drop:RECORDS          sync, which         runtime calls, as are these:
//   upload:BYTES (pageable), download:BYTES (pinned), fill:BYTES, malloc:BYTES, free:BYTES
//   init, sleep:MS, exit:STATUS, kill
//
// Until a module is loaded, each kernel comes with one of its own.

#include <condition_variable>
#include <csignal>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <map>
#include <mutex>
#include <span>
#include <thread>

#include <cudaProfiler.h>
#include <fcntl.h>
#include <nvtx3/nvToolsExt.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.hpp"

namespace {

using Script = std::span<const std::string>;

uint64_t seed = 0;
unsigned blocks = 8;
CUstream queue = nullptr;
size_t buffer = 0;
bool has_module = false;
CUmemLocation location{CU_MEM_LOCATION_TYPE_DEVICE, 0};
CUgraphExec executable = nullptr;

void Initialize() {
  static std::once_flag once;
  std::call_once(once, cuInit, 0);
}

void Launch(const std::string& name, uint64_t size) {
  static auto& kernels = *new std::map<std::string, scripted::Kernel>;
  static std::mutex mutex;
  std::unique_lock lock(mutex);
  if (!has_module && !kernels.contains(name)) scripted::LoadModule(scripted::PlainModule(name));
  scripted::Kernel& kernel = kernels.try_emplace(name, scripted::Kernel{name}).first->second;
  lock.unlock();
  scripted::Arguments arguments{scripted::Buffer(buffer), size, seed};
  std::vector<void*> pointers = {&arguments.buffer, &arguments.size, &arguments.seed};
  const CUlaunchConfig config{blocks, 1, 1, 128, 1, 1, 0, queue};
  cuLaunchKernelEx(&config, reinterpret_cast<CUfunction>(&kernel), pointers.data(), nullptr);
}

void Park() {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable().wait(lock, [] { return false; });
}

void AwaitOtherProcess() {
  auto* signal = static_cast<sem_t*>(
      mmap(nullptr, sizeof(sem_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  sem_init(signal, 1, 0);
  sem_wait(signal);
}

void Do(const std::string& verb, const std::string& value) {
  if (verb == "push") nvtxRangePushA(value.c_str());
  if (verb == "pop") nvtxRangePop();
  if (verb == "mark") nvtxMarkA(value.c_str());
  if (verb == "stream") scripted::UseStream(std::stoi(value));
  if (verb == "drop") scripted::DropRecords(std::stoi(value));
  scripted::CallRuntime(verb, std::strtoull(value.c_str(), nullptr, 10));
  if (verb == "data") *scripted::Buffer() = std::stoi(value);
  if (verb == "seed") ++seed;
  if (verb == "start") cuProfilerStart();
  if (verb == "stop") cuProfilerStop();
  if (verb == "sleep") usleep(1000 * std::stoi(value));
  if (verb == "exit") std::exit(std::stoi(value));
  if (verb == "kill") std::raise(SIGKILL);
  if (verb == "profiler")
    std::printf("subscribed: %d\n", cuptiSubscribe(nullptr, nullptr, nullptr) == CUPTI_SUCCESS);
  if (verb == "module") {
    std::ifstream file(value);
    scripted::LoadModule({std::istreambuf_iterator<char>(file), {}});
    has_module = true;
  }
  if (verb == "lower" || verb == "raise") scripted::SetFlag(verb == "raise");
  if (verb == "loader") std::thread(sleep, 1000).detach();
  if (verb == "pool") std::thread([] { std::thread(Park).join(); }).detach();
  if (verb == "listener") std::thread(AwaitOtherProcess).detach();
  if (verb == "call") scripted::CallDriver(value, location);
  if (verb == "gpu") location = {CU_MEM_LOCATION_TYPE_DEVICE, std::stoi(value)};
  if (verb == "host") location = {CU_MEM_LOCATION_TYPE_HOST_NUMA, 0};
  if (verb == "again") cuGraphLaunch(executable, nullptr);
  if (verb == "noise") scripted::AddNoise(std::stoi(value));
  if (verb == "unit") scripted::SetUnitOfWork(std::stoi(value));
  if (verb == "blocks") blocks = std::stoi(value);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver only compares it.
  if (verb == "queue" || verb == "stream") queue = reinterpret_cast<CUstream>(std::stoul(value));
  if (verb == "other_buffer") buffer = 1;
  if (verb == "context") scripted::AddContext();
  if (verb == "open" && open(value.c_str(), O_PATH) < 0) std::abort();
  if (verb == "spoil") scripted::SpoilNextRecord();
}

void Run(Script script);

void RunBlock(const std::string& verb, int count, Script body) {
  if (verb == "child") {
    if (fork() == 0) {
      Run(body);
      _exit(0);
    }
    wait(nullptr);
  } else if (verb == "graph") {
    Initialize();
    CUgraph graph = nullptr;
    cuStreamBeginCapture(nullptr, CU_STREAM_CAPTURE_MODE_GLOBAL);
    Run(body);
    cuStreamEndCapture(nullptr, &graph);
    cuGraphInstantiateWithFlags(&executable, graph, 0);
    for (int i = 0; i < count; ++i) cuGraphLaunch(executable, nullptr);
  } else {
    std::vector<std::jthread> threads;
    for (int i = 0; i < count; ++i)
      verb == "repeat" ? Run(body) : void(threads.emplace_back(Run, body));
  }
}

bool OpensBlock(const std::string& word) {
  return word.starts_with("repeat:") || word.starts_with("graph:") ||
         word.starts_with("threads:") || word == "child";
}

void Run(Script script) {
  for (size_t i = 0; i < script.size(); ++i) {
    const std::string& word = script[i];
    const size_t mark = word.find_first_of("=:");
    const std::string verb = word.substr(0, mark);
    const std::string value = mark == std::string::npos ? "0" : word.substr(mark + 1);
    if (OpensBlock(word)) {
      const size_t first = i + 1;
      for (int depth = 1; depth > 0;) ++i, depth += OpensBlock(script[i]) - (script[i] == ")");
      RunBlock(verb, std::stoi(value), script.subspan(first, i - first));
      continue;
    }
    if (verb != "push") Initialize();
    word.find('=') != std::string::npos ? Launch(verb, std::stoi(value)) : Do(verb, value);
  }
}

}  // namespace

int main(int argc, char** argv) {
  Run(std::vector<std::string>(argv + 1, argv + argc));
  std::printf("work done: %lu\n", scripted::WorkDone());
}
