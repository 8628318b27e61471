#include "vulkan/standalone.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

#include <unistd.h>
#ifdef __ANDROID__
#include <android/log.h>
#include <sys/system_properties.h>
#endif

#include "base/file.hpp"
#include "base/format.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/session.hpp"

namespace ridge::collector::vulkan {
namespace fs = std::filesystem;
namespace {

#ifdef __ANDROID__
fs::path OutputFolder() {
  std::array<char, PROP_VALUE_MAX> value{};
  __system_property_get("debug.ridge.output", value.data());
  return value.data();
}
void Log(const char* message) { __android_log_write(ANDROID_LOG_ERROR, "ridge", message); }
#else
fs::path OutputFolder() {
  const char* value = std::getenv("RIDGE_VULKAN_OUTPUT");
  return value ? value : "";
}
void Log(const char* message) { std::fprintf(stderr, "ridge: %s\n", message); }
#endif

// Does the launcher's part, in the layout of docs/workload-format.md.
Tracer* StartWorkload(const fs::path& workload) {
  const fs::path run = workload / "rank-0/run-0";
  const record::Settings settings{
      .run_folder = run, .profiles = true, .plan = record::Plan{.passes = {{}}}};
  fs::create_directories(run);
  record::ChunkWriter(run / "run.rec").Append(record::Encode(record::Run{.plan = settings.plan}));
  WriteFile(workload / "ridge-workload.json",
            Format(R"({{"format": "ridge-workload", "version": {}, "name": "{}"}})",
                   record::kFormatVersion, workload.filename().string()));
  const fs::path session = workload / ".session";
  fs::create_directory(session);
  record::CreateSession(session, settings);
  auto* tracer = new Tracer(session);
  fs::remove_all(session);
  return tracer;
}

}  // namespace

Tracer* StartStandalone() {
  const fs::path folder = OutputFolder();
  try {
    if (!folder.empty()) return StartWorkload(folder / Format("process-{}", getpid()));
  } catch (const std::exception& error) {
    Log(error.what());
  }
  return nullptr;
}

}  // namespace ridge::collector::vulkan
