// NVTX's side of the collector. Each library that uses NVTX hands over its own table of functions.

#include <cstdint>
#include <cstdlib>
#include <cwchar>
#include <mutex>
#include <set>
#include <string>

#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include "core/ranges.hpp"

namespace ridge::collector::cuda {
namespace {

std::string Text(const char* text) { return text ? text : ""; }

std::string Text(const wchar_t* text) {
  std::string narrow;
  for (; text && *text; ++text) narrow += *text > 0 && *text < 128 ? static_cast<char>(*text) : '?';
  return narrow;
}

std::string Text(const nvtxEventAttributes_t* event) {
  if (!event) return "";
  switch (event->messageType) {
    case NVTX_MESSAGE_TYPE_ASCII:
      return Text(event->message.ascii);
    case NVTX_MESSAGE_TYPE_UNICODE:
      return Text(event->message.unicode);
    case NVTX_MESSAGE_TYPE_REGISTERED:
      return Text(reinterpret_cast<const char*>(event->message.registered));
    default:
      return "";
  }
}

// Handles of domains and registered strings are their text, kept for good.
const void* KeepText(std::string text) {
  static auto& mutex = *new std::mutex;
  static auto& kept = *new std::set<std::string>;
  const std::lock_guard lock(mutex);
  return kept.insert(std::move(text)).first->c_str();
}

template <typename Character>
const void* Keep(const Character* text) noexcept {
  return KeepText(Text(text));
}

template <typename Character>
const void* KeepInDomain(const void* /*domain*/, const Character* text) noexcept {
  return Keep(text);
}

template <typename Name>
int PushInDomain(const void* domain, const Name* name) noexcept {
  return PushRange(domain, Text(name));
}

template <typename Name>
int Push(const Name* name) noexcept {
  return PushRange(nullptr, Text(name));
}

int Pop() noexcept { return PopRange(nullptr); }

template <typename Name>
uint64_t Start(const Name* name) noexcept {
  return StartRange(Text(name));
}

uint64_t StartInDomain(const void* /*domain*/, const nvtxEventAttributes_t* event) noexcept {
  return Start(event);
}

void EndInDomain(const void* /*domain*/, uint64_t id) noexcept { EndRange(id); }

template <typename Name>
void MarkNow(const Name* name) noexcept {
  Mark(Text(name));
}

void MarkInDomain(const void* /*domain*/, const nvtxEventAttributes_t* event) noexcept {
  MarkNow(event);
}

class Module {
 public:
  Module(const NvtxExportTableCallbacks& callbacks, NvtxCallbackModule which) {
    if (!callbacks.GetModuleFunctionTable(which, &table_, &size_)) size_ = 0;
  }

  template <typename Function>
  void Set(unsigned id, Function* function) const {
    if (id < size_ && table_[id]) *table_[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  }

 private:
  NvtxFunctionTable table_ = nullptr;
  unsigned size_ = 0;
};

void Attach(const NvtxExportTableCallbacks& callbacks) {
  using Event = nvtxEventAttributes_t;
  const Module core(callbacks, NVTX_CB_MODULE_CORE);
  core.Set(NVTX_CBID_CORE_RangePushA, Push<char>);
  core.Set(NVTX_CBID_CORE_RangePushW, Push<wchar_t>);
  core.Set(NVTX_CBID_CORE_RangePushEx, Push<Event>);
  core.Set(NVTX_CBID_CORE_RangePop, Pop);
  core.Set(NVTX_CBID_CORE_RangeStartA, Start<char>);
  core.Set(NVTX_CBID_CORE_RangeStartW, Start<wchar_t>);
  core.Set(NVTX_CBID_CORE_RangeStartEx, Start<Event>);
  core.Set(NVTX_CBID_CORE_RangeEnd, EndRange);
  core.Set(NVTX_CBID_CORE_MarkA, MarkNow<char>);
  core.Set(NVTX_CBID_CORE_MarkW, MarkNow<wchar_t>);
  core.Set(NVTX_CBID_CORE_MarkEx, MarkNow<Event>);
  const Module domains(callbacks, NVTX_CB_MODULE_CORE2);
  domains.Set(NVTX_CBID_CORE2_DomainMarkEx, MarkInDomain);
  domains.Set(NVTX_CBID_CORE2_DomainCreateA, Keep<char>);
  domains.Set(NVTX_CBID_CORE2_DomainCreateW, Keep<wchar_t>);
  domains.Set(NVTX_CBID_CORE2_DomainRegisterStringA, KeepInDomain<char>);
  domains.Set(NVTX_CBID_CORE2_DomainRegisterStringW, KeepInDomain<wchar_t>);
  domains.Set(NVTX_CBID_CORE2_DomainRangePushEx, PushInDomain<Event>);
  domains.Set(NVTX_CBID_CORE2_DomainRangePop, PopRange);
  domains.Set(NVTX_CBID_CORE2_DomainRangeStartEx, StartInDomain);
  domains.Set(NVTX_CBID_CORE2_DomainRangeEnd, EndInDomain);
}

}  // namespace
}  // namespace ridge::collector::cuda

extern "C" [[gnu::visibility("default")]] int InitializeInjectionNvtx2(
    NvtxGetExportTableFunc_t export_table) {
  const void* callbacks = export_table(NVTX_ETID_CALLBACKS);
  if (!callbacks) return 0;
  ridge::collector::cuda::Attach(*static_cast<const NvtxExportTableCallbacks*>(callbacks));
  return 1;
}
