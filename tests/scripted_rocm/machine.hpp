#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "rocm/api/abi.hpp"

// A stand-in for rocprofiler-sdk and the runtime below it, as the scripted program drives them. It
// refuses what the real one refuses, and ends the process with status 70 where that would abort or
// hang.
namespace scripted {

namespace abi = ridge::collector::rocm::abi;

struct Machine {
  std::vector<std::string> gpus = {"gfx942", "gfx942"};  // KFD nodes 1, 2, ...
  size_t dies = 2;
  size_t engines_per_die = 2;
  size_t channels_per_die = 16;
  size_t cus_per_engine = 2;
  std::set<std::string> counters;  // All that the SDK knows.
  std::set<std::string> refused;   // A configuration with one of these is too large.
  bool reads_zeros = false;
  bool has_counting = true;  // Otherwise another tool has the counters.
  // As in later versions, stopping to count waits for the launches in flight. Earlier ones put a
  // barrier behind those, and free its signal while the packets of other queues still name it.
  bool stop_drains = false;
};

struct Launch {
  std::string kernel;
  size_t gpu = 0;
  uint64_t queue = 3;
  uint64_t duration_ns = 10000;
  uint32_t work_items = 1024, workgroup_size = 256, lds_bytes = 0, scratch_bytes = 0;
  uint32_t vgprs = 8, agprs = 4, sgprs = 16;
  char code = 'a';
  bool waits_for_peer = false;  // It hangs if launches are serialised.
  std::string awaited;          // It spins until this kernel is launched.
  // Instances die by die; an accumulated level has "_ACCUM" after its name. A value more than the
  // block has instances is reported beyond the last die's, and so counts towards the sum only:
  // recordings have sums and channels from different passes. Other counters read `work` everywhere.
  std::map<std::string, std::vector<double>> counters;
  double work = 1;
};

// Finds the tool and initialises it.
void Start(const Machine& machine);
// The GPU works only while the program waits for it, or while the tool holds up a launch.
// Returns whether the launch was serialised.
bool Enqueue(const Launch& launch);
// Completes the launches so far, last first, on other threads.
void Synchronize();
// Runs `body` as a HIP function with these first arguments.
void CallHip(const std::string& name, std::array<uint64_t, 3> arguments,
             const std::function<void()>& body);
// Agent 0 is the CPU, and the GPUs follow. A copy takes 1 ns for each byte.
void Copy(size_t from_agent, size_t to_agent, uint64_t bytes);
void Allocate(size_t agent, uint64_t address, uint64_t bytes);
void Free(uint64_t address);
// Tells the tool that an API call is entered or left.
void Trace(abi::Tracing kind, int32_t operation, abi::Phase phase, void* payload,
           uint64_t* user_data = nullptr);

}  // namespace scripted
