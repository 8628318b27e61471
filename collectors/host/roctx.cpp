// Preloaded by the launcher where no ROCm runtime would report ROCTX calls, in place of the
// library that the program was linked with.

#include <cstdint>

#include "core/ranges.hpp"
#include "core/tracer.hpp"

namespace {

using ridge::collector::Tracer;

const char* Text(const char* text) { return text ? text : ""; }

int SetOpen(bool open) {
  if (Tracer* tracer = Tracer::Get()) tracer->SetOpenByProgram(open);
  return 0;
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

int roctxRangePushA(const char* name) noexcept {
  return ridge::collector::PushRange(nullptr, Text(name));
}

int roctxRangePop() noexcept { return ridge::collector::PopRange(nullptr); }

uint64_t roctxRangeStartA(const char* name) noexcept {
  return ridge::collector::StartRange(Text(name));
}

void roctxRangeStop(uint64_t id) noexcept { ridge::collector::EndRange(id); }

void roctxMarkA(const char* name) noexcept { ridge::collector::Mark(Text(name)); }

int roctxProfilerPause(uint64_t /*thread*/) noexcept { return SetOpen(false); }

int roctxProfilerResume(uint64_t /*thread*/) noexcept { return SetOpen(true); }
}
#pragma GCC visibility pop
