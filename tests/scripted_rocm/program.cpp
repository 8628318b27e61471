// A HIP program as the SDK would see it. Each argument is a step, and @FILE stands for a file of
// them, one to a line. It prints how many launches were serialised.
//
// The machine, before anything else happens:
//   gpus=ARCH,...  chip=DIES,ENGINES,CHANNELS,CUS  knows=COUNTER,...  lacks=COUNTER refuses=COUNTER
//   zeros  busy  drains
// Later launches:
//   gpu=N  ns=N  work=N  code=C  shape=ITEMS,GROUP,LDS,SCRATCH,VGPRS,AGPRS,SGPRS counter=NAME,V,...
//   queue=N
// Events:
//   launch=KERNEL[,TIMES]  threads=KERNEL,TIMES  rccl=KERNEL  push=NAME  pop  start=NAME  stop
//   queues=KERNEL,TIMES (in turn on each of four)  spin=KERNEL,AWAITED_KERNEL
//   mark=NAME  pause  resume  sync  sleep=MS  fork  _exit  kill
// HIP calls, whose agents are 0 for the CPU and from 1 for the GPUs:
//   hipLaunchKernel=KERNEL  hipGraphLaunch=KERNEL,TIMES  hipDeviceSynchronize  hipGetLastError
//   hipMemcpyAsync=FROM_AGENT,FROM_ADDRESS,TO_AGENT,TO_ADDRESS,BYTES  hipFree=ADDRESS
//   hipMalloc=ADDRESS,BYTES  hipHostMalloc=ADDRESS,BYTES  hipHostRegister=ADDRESS,BYTES

#include <algorithm>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <thread>
#include <utility>

#include <sys/wait.h>
#include <unistd.h>

#include "machine.hpp"

namespace scripted {
namespace {

using abi::Phase;
using abi::Tracing;
using Values = std::vector<std::string>;
using Steps = std::map<std::string, std::function<void(const Values&)>>;

Machine machine;
Launch next;
std::atomic<int> serialised = 0;

void Repeat(const Values& values) {
  Launch launch = next;
  launch.kernel = values.at(0);
  for (int i = values.size() > 1 ? std::stoi(values[1]) : 1; i > 0; --i)
    serialised += Enqueue(launch);
}

void Call(Tracing kind, int32_t operation, abi::MarkerCall call = {}) {
  constexpr uint64_t kRange = 77;
  Trace(kind, operation, Phase::kEnter, &call);
  call.retval = kRange;
  if (kind == Tracing::kMarkerCore && operation == abi::kRangeStop) call.args.range = kRange;
  Trace(kind, operation, Phase::kExit, &call);
}

void Collective(const Values& values) {
  Trace(Tracing::kRccl, 1, Phase::kEnter, nullptr);
  next.waits_for_peer = true;
  Repeat(values);
  next.waits_for_peer = false;
  Trace(Tracing::kRccl, 1, Phase::kExit, nullptr);
}

template <typename... Numbers>
void Assign(const Values& values, Numbers&... numbers) {
  size_t i = 0;
  ((numbers = std::stoull(values.at(i++))), ...);
}

void Hip(const std::string& name, const Values& values) {
  const auto number = [&](size_t i) -> uint64_t {
    return i < values.size() ? std::strtoull(values[i].c_str(), nullptr, 10) : 0;
  };
  const bool copies = name == "hipMemcpyAsync";
  CallHip(name, {number(copies ? 3 : 0), number(1)}, [&] {
    if (name == "hipLaunchKernel" || name == "hipGraphLaunch") Repeat(values);
    if (name == "hipDeviceSynchronize") Synchronize();
    if (copies) Copy(number(0), number(2), number(4));
    if (name == "hipMalloc") Allocate(1 + next.gpu, number(0), number(1));
    if (name == "hipHostMalloc") Allocate(0, number(0), number(1));
    if (name == "hipFree") Free(number(0));
  });
}

const Steps kMachineSteps = {
    {"gpus", [](auto& values) { machine.gpus = values; }},
    {"chip",
     [](auto& values) {
       Assign(values, machine.dies, machine.engines_per_die, machine.channels_per_die,
              machine.cus_per_engine);
     }},
    {"knows", [](auto& values) { machine.counters.insert(values.begin(), values.end()); }},
    {"lacks", [](auto& values) { machine.counters.erase(values.at(0)); }},
    {"refuses", [](auto& values) { machine.refused.insert(values.at(0)); }},
    {"zeros", [](auto&) { machine.reads_zeros = true; }},
    {"busy", [](auto&) { machine.has_counting = false; }},
    {"drains", [](auto&) { machine.stop_drains = true; }}};

const Steps kSteps = {
    {"gpu", [](auto& values) { Assign(values, next.gpu); }},
    {"queue", [](auto& values) { Assign(values, next.queue); }},
    {"ns", [](auto& values) { Assign(values, next.duration_ns); }},
    {"work", [](auto& values) { next.work = std::stod(values.at(0)); }},
    {"code", [](auto& values) { next.code = values.at(0).at(0); }},
    {"shape",
     [](auto& values) {
       Assign(values, next.work_items, next.workgroup_size, next.lds_bytes, next.scratch_bytes,
              next.vgprs, next.agprs, next.sgprs);
     }},
    {"counter",
     [](const Values& values) {
       std::vector<double>& instances = next.counters[values.at(0)] = {};
       for (size_t i = 1; i < values.size(); ++i) instances.push_back(std::stod(values[i]));
     }},
    {"launch", Repeat},
    {"threads",
     [](auto& values) {
       const std::jthread other(Repeat, values);
       Repeat(values);
     }},
    {"queues",
     [](const Values& values) {
       for (int i = 0; i < 4 * std::stoi(values.at(1)); ++i) {
         next.queue = i % 4;
         Repeat({values[0]});
       }
     }},
    {"spin",
     [](const Values& values) {
       next.awaited = values.at(1);
       Repeat({values[0]});
       next.awaited.clear();
     }},
    {"rccl", Collective},
    {"push",
     [](auto& values) {
       Call(Tracing::kMarkerCore, abi::kRangePush, {.args = {values.at(0).c_str()}});
     }},
    {"pop", [](auto&) { Call(Tracing::kMarkerCore, abi::kRangePop); }},
    {"start",
     [](auto& values) {
       Call(Tracing::kMarkerCore, abi::kRangeStart, {.args = {values.at(0).c_str()}});
     }},
    {"stop", [](auto&) { Call(Tracing::kMarkerCore, abi::kRangeStop); }},
    {"mark",
     [](auto& values) {
       Call(Tracing::kMarkerCore, abi::kMark, {.args = {values.at(0).c_str()}});
     }},
    {"pause", [](auto&) { Call(Tracing::kMarkerControl, abi::kProfilerPause); }},
    {"resume", [](auto&) { Call(Tracing::kMarkerControl, abi::kProfilerResume); }},
    {"sync", [](auto&) { Synchronize(); }},
    {"sleep", [](auto& values) { usleep(1000 * std::stoi(values.at(0))); }},
    {"fork",
     [](auto&) {
       if (fork() == 0) std::exit(0);
       wait(nullptr);
     }},
    {"_exit", [](auto&) { _exit(0); }},
    {"kill", [](auto&) { std::raise(SIGKILL); }}};

std::vector<std::string> Parts(std::istream&& text, char separator) {
  std::vector<std::string> parts;
  for (std::string part; std::getline(text, part, separator);) parts.push_back(part);
  return parts;
}

void Take(const std::string& step) {
  if (step.starts_with('@')) {
    std::ranges::for_each(Parts(std::ifstream(step.substr(1)), '\n'), Take);
    return;
  }
  const std::string name = step.substr(0, step.find('='));
  const Values values =
      Parts(std::istringstream(step.substr(std::min(name.size() + 1, step.size()))), ',');
  if (kMachineSteps.contains(name)) return kMachineSteps.at(name)(values);
  static bool started = false;
  if (!std::exchange(started, true)) Start(machine);
  name.starts_with("hip") ? Hip(name, values) : kSteps.at(name)(values);
}

}  // namespace
}  // namespace scripted

int main(int count, char** arguments) {
  std::for_each(arguments + 1, arguments + count, scripted::Take);
  std::printf("%d serialised\n", scripted::serialised.load());
}
