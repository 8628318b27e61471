// Stands in for the CUDA driver, NVML, the HIP runtime and HIPRTC, as far as `ridge bench` uses
// them. There are two GPUs of 100 units at 1 GHz, on which an iteration of any work-item costs 1/8
// ns, or twice that in every other timed run. These variables change the script:
//
//   STAND_IN_BUSY_FROM  the GPU is busy once this many kernels have been launched
//   STAND_IN_FAULT      kernels whose source has this text fault when they run
//   STAND_IN_FREE_MIB   free memory
//   STAND_IN_MIG_USERS  the GPU is a MIG partition with this many other processes
//   STAND_IN_POWER_W    the power limit
//   STAND_IN_REJECT     kernels whose source has this text do not compile
//   STAND_IN_SKIP       kernels whose source has this text take almost no time

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <string_view>

namespace {

constexpr int kInvalid = 1;
constexpr int kLaunchFailed = 719;
constexpr std::string_view kCodeMark = "\177ELF";
constexpr std::string_view kLog = "In roof.hip:\nroof.hip:9:3: error: no such builtin\n1 error\n";

bool selected = false;
int launches = 0;
int timed_runs = 0;
int sticky_status = 0;
double now_ns = 0;
char memory = 0;

int Setting(const char* name, int fallback) {
  const char* text = std::getenv(name);
  return text ? std::stoi(text) : fallback;
}

const std::string& TextOf(void* handle) { return *static_cast<std::string*>(handle); }

bool Matches(std::string_view source, const char* variable) {
  const char* text = std::getenv(variable);
  return text && source.find(text) != std::string_view::npos;
}

template <typename T, typename Value>
int Give(T* place, Value value) {
  *place = value;
  return 0;
}

int GiveText(char* place, size_t size, const std::string& text) {
  return std::snprintf(place, size, "%s", text.c_str()) < 0;
}

template <typename T>
int Delete(void* handle) {
  delete static_cast<T*>(handle);
  return 0;
}

int LoadModule(void** module, std::string_view image, std::string_view start) {
  if (!selected || !image.starts_with(start) || Matches(image, "STAND_IN_REJECT")) return kInvalid;
  return Give(module, new std::string(image));
}

}  // namespace

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared.
#define ALSO_NAMED(name, original) [[gnu::alias(#original)]] decltype(original) name

extern "C" {

int cuInit(unsigned flags) { return flags == 0 ? 0 : kInvalid; }
int cuDeviceGetCount(int* count) { return Give(count, 2); }
int cuMemGetInfo_v2(size_t* free, size_t* total) {
  *total = size_t{80} << 30;
  return selected ? Give(free, static_cast<size_t>(Setting("STAND_IN_FREE_MIB", 80000)) << 20)
                  : kInvalid;
}
int cuMemAlloc_v2(void** address, size_t) { return Give(address, &memory); }
int cuMemFree_v2(void* address) { return address == &memory ? 0 : kInvalid; }
int cuMemsetD8_v2(void* address, unsigned char, size_t) { return cuMemFree_v2(address); }
int cuModuleUnload(void* module) { return Delete<std::string>(module); }
int cuModuleGetFunction(void** function, void* module, const char* name) {
  const bool has_it = TextOf(module).find(" " + std::string(name) + "(") != std::string::npos;
  return has_it ? Give(function, module) : kInvalid;
}
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int* groups, void*, int size, size_t) {
  return Give(groups, 2048 / size);
}
int cuLaunchKernel(void* function, unsigned groups, unsigned, unsigned, unsigned size, unsigned,
                   unsigned, unsigned, void*, void** arguments, void**) {
  if (*static_cast<void**>(arguments[0]) != &memory || groups == 0) return kInvalid;
  const bool loops = groups * size <= 100 * 2048;
  const double iterations = loops ? *static_cast<uint32_t*>(arguments[1]) : 1;
  const double slowness = Matches(TextOf(function), "STAND_IN_SKIP") ? 0.01 : 1 + timed_runs % 2;
  now_ns += slowness * iterations * groups * size / 8;
  if (Matches(TextOf(function), "STAND_IN_FAULT")) sticky_status = kLaunchFailed;
  ++launches;
  return 0;
}
int cuEventCreate(void** event, unsigned) { return Give(event, new double); }
int cuEventDestroy_v2(void* event) { return Delete<double>(event); }
int cuEventRecord(void* event, void*) { return Give(static_cast<double*>(event), now_ns); }
int cuEventSynchronize(void*) { return sticky_status; }
int cuEventElapsedTime(float* milliseconds, const double* start, const double* end) {
  ++timed_runs;
  return Give(milliseconds, static_cast<float>((*end - *start) / 1e6));
}

ALSO_NAMED(hipInit, cuInit);
ALSO_NAMED(hipGetDeviceCount, cuDeviceGetCount);
ALSO_NAMED(hipMemGetInfo, cuMemGetInfo_v2);
ALSO_NAMED(hipMalloc, cuMemAlloc_v2);
ALSO_NAMED(hipFree, cuMemFree_v2);
ALSO_NAMED(hipMemsetD8, cuMemsetD8_v2);
ALSO_NAMED(hipModuleUnload, cuModuleUnload);
ALSO_NAMED(hipModuleGetFunction, cuModuleGetFunction);
ALSO_NAMED(hipModuleOccupancyMaxActiveBlocksPerMultiprocessor,
           cuOccupancyMaxActiveBlocksPerMultiprocessor);
ALSO_NAMED(hipModuleLaunchKernel, cuLaunchKernel);
ALSO_NAMED(hipEventCreateWithFlags, cuEventCreate);
ALSO_NAMED(hipEventDestroy, cuEventDestroy_v2);
ALSO_NAMED(hipEventRecord, cuEventRecord);
ALSO_NAMED(hipEventSynchronize, cuEventSynchronize);
ALSO_NAMED(hipEventElapsedTime, cuEventElapsedTime);

// HIP alone.

const char* hipGetErrorString(int status) {
  return status == kLaunchFailed ? "unspecified launch failure" : "invalid argument";
}
int hipRuntimeGetVersion(int* version) { return Give(version, 60342131); }
int hipSetDevice(int) { return Give(&selected, true); }
int hipModuleLoadData(void** module, const char* code) {
  return LoadModule(module, code, kCodeMark);
}
// The offsets are those of hipDeviceProp_t in HIP 6.3's hip_runtime_api.h.
int hipGetDevicePropertiesR0600(char* properties, int device) {
  const auto set = [&](size_t offset, int value) { std::memcpy(properties + offset, &value, 4); };
  std::memset(properties, 0, 1472);
  GiveText(properties, 256, "Stand-in MI");
  std::memset(properties + 256, '0' + device, 16);
  set(348, 1'000'000);  // clockRate
  set(388, 100);        // multiProcessorCount
  set(592, 0xfff0);     // pciDomainID, one that no machine has
  set(608, 1'300'000);  // memoryClockRate
  set(612, 8192);       // memoryBusWidth
  return GiveText(properties + 1160, 256, "gfx942:sramecc+:xnack-");
}

int hiprtcCreateProgram(void** program, const char* source, const char*, int, void*, void*) {
  return Give(program, new std::string(std::string(kCodeMark) + source));
}
int hiprtcDestroyProgram(void** program) { return Delete<std::string>(*program); }
int hiprtcCompileProgram(void* program, int count, const char** options) {
  return count < 1 || std::string_view(options[0]) != "--offload-arch=gfx942:sramecc+:xnack-" ||
         Matches(TextOf(program), "STAND_IN_REJECT");
}
int hiprtcGetCodeSize(void* program, size_t* size) { return Give(size, TextOf(program).size()); }
int hiprtcGetCode(void* program, char* code) { return TextOf(program).copy(code, -1) == 0; }
int hiprtcGetProgramLogSize(void*, size_t* size) { return Give(size, kLog.size()); }
int hiprtcGetProgramLog(void*, char* log) { return kLog.copy(log, -1) == 0; }

// CUDA alone.

int cuGetErrorString(int status, const char** text) {
  return Give(text, hipGetErrorString(status));
}
int cuDeviceGet(int* device, int ordinal) { return Give(device, ordinal); }
int cuDeviceGetName(char* name, int size, int) { return GiveText(name, size, "Stand-in H"); }
int cuDeviceGetPCIBusId(char* id, int size, int) { return GiveText(id, size, "0000:01:00.0"); }
int cuDeviceGetUuid_v2(char* uuid, int device) { return !std::memset(uuid, 0xa0 + device, 16); }
int cuDevicePrimaryCtxRetain(void** context, int) { return Give(context, &selected); }
int cuCtxSetCurrent(void* context) { return Give(&selected, context == &selected); }
int cuModuleLoadData(void** module, const char* ptx) { return LoadModule(module, ptx, ".version"); }
int cuDeviceGetAttribute(int* value, int attribute, int) {
  constexpr int kAttributes[][2] = {{13, 1'000'000}, {16, 100}, {36, 2'000'000}, {37, 4096},
                                    {38, 50 << 20},  {75, 9},   {76, 0}};
  for (const auto& [number, answer] : kAttributes) {
    if (number == attribute) return Give(value, answer);
  }
  return kInvalid;
}

int nvmlInit_v2() { return 0; }
int nvmlSystemGetDriverVersion(char* text, unsigned size) { return GiveText(text, size, "580.1"); }
int nvmlDeviceGetHandleByPciBusId_v2(const char*, void** device) { return Give(device, &memory); }
int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  const bool is_known = std::string_view(uuid) == "MIG-a0a0a0a0-a0a0-a0a0-a0a0-a0a0a0a0a0a0";
  return is_known ? Give(device, &launches) : kInvalid;
}
int nvmlDeviceGetEnforcedPowerLimit(void*, unsigned* milliwatts) {
  return Give(milliwatts, 1000 * Setting("STAND_IN_POWER_W", 700));
}
int nvmlDeviceGetUtilizationRates(void*, unsigned* percent) {
  if (std::getenv("STAND_IN_MIG_USERS")) return kInvalid;
  return Give(percent, launches >= Setting("STAND_IN_BUSY_FROM", INT32_MAX) ? 95 : 0);
}
int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, void*) {
  constexpr int kListTooShort = 7;
  if (device != &launches) return kInvalid;
  *count = Setting("STAND_IN_MIG_USERS", 0) + (selected ? 1 : 0);
  return *count > 0 ? kListTooShort : 0;
}
}
