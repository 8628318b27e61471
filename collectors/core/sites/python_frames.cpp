#include "core/sites/python_frames.hpp"

#include <string>
#include <string_view>
#include <vector>

#include <dlfcn.h>
#include <unistd.h>

#include "base/text.hpp"
#include "core/sites/loaded_files.hpp"
#include "python/modules.hpp"
#include "record/source_frame.hpp"

namespace ridge::collector {
namespace {

using python::FieldAt;
using record::FrameKind;

constexpr int kDeepest = 256;  // The outer frames of a deeper stack are left out.

const char* At(uint64_t address) {
  return reinterpret_cast<const char*>(address);  // NOLINT(performance-no-int-to-ptr)
}

// `version` is as in "3.12.4 (main, ...". A build without a GIL says so before the bracket, and
// the layout is settled only from the first release candidate on.
const python::Layout* LayoutOfRelease(std::string_view version) {
  const std::vector<std::string_view> parts = Split(version, '.');
  if (parts.size() != 3 || parts[0] != "3" || parts[2].find_first_of("abf") != parts[2].npos)
    return nullptr;
  return python::LayoutOf(static_cast<int>(ParseInteger(parts[1]).value_or(0)));
}

}  // namespace

PythonFrames::PythonFrames(Tracer& tracer, SiteCache& cache) : tracer_(tracer), cache_(cache) {
  const char* (*get_version)() = nullptr;
  if (!FindSymbol(RTLD_DEFAULT, "Py_GetVersion", get_version) ||
      !FindSymbol(RTLD_DEFAULT, "Py_IsInitialized", is_initialized_) ||
      !FindSymbol(RTLD_DEFAULT, "PyGILState_GetThisThreadState", thread_state_)) {
    return;
  }
  const std::string_view whole = get_version();
  const std::string_view version = Trim(whole.substr(0, whole.find_first_of("(|")));
  layout_ = LayoutOfRelease(version);
  // Until 3.13, a debugging build that lists its objects has more fields in each.
  if (layout_ && layout_->minor < 13 && dlsym(RTLD_DEFAULT, "_Py_ForgetReference"))
    layout_ = nullptr;
  if (!layout_) tracer.AddNote("unknown_python", python::UnknownVersionText(version));
}

uint64_t PythonFrames::Top() const {
  // As Python ends, it frees the states of the threads that still run.
  const char* const thread = layout_ && is_initialized_() ? thread_state_() : nullptr;
  if (!thread) return 0;
  const uint64_t top = FieldAt(thread, layout_->top);
  return layout_->HasFrameInTop() ? FieldAt(At(top), layout_->frame_in_top) : top;
}

bool PythonFrames::IsWithin(uint64_t frame, uint64_t outer) const {
  while (outer != 0 && frame != outer && frame != 0) frame = FieldAt(At(frame), layout_->previous);
  return outer == 0 || frame == outer;
}

PythonFrames::Call PythonFrames::Read(uint64_t address) const {
  Call call{python::ParseFrame(*layout_, At(address))};
  if (call.frame.code == 0) return call;
  const char* const code = At(call.frame.code);
  if (FieldAt(code, layout_->name) == module_caller_.load(std::memory_order_relaxed))
    call.module = python::ObjectOf(FieldAt(At(address), layout_->first_local));
  call.key = python::PlaceKey(*layout_, call.frame, code);
  // Another module, of another class, may come to have its address.
  if (call.module != 0) call.key += Mix(call.module, FieldAt(At(call.module), 8));
  return call;
}

uint32_t PythonFrames::Append(uint32_t site, uint64_t outer, uint64_t inner) {
  if (inner == outer || inner == 0) return site;
  uint64_t hash = Mix(0, site);
  int depth = 0;
  for (uint64_t address = inner; address != outer && address != 0 && depth++ < kDeepest;) {
    const Call call = Read(address);
    hash = Mix(hash, call.key);
    address = call.frame.previous;
  }
  return cache_.Get(hash, [&] { return Define(site, outer, inner); });
}

void PythonFrames::LearnModuleCaller(uint64_t inner) {
  for (int depth = 0; module_caller_ == 0 && inner != 0 && depth < kDeepest; ++depth) {
    const python::Frame frame = python::ParseFrame(*layout_, At(inner));
    inner = frame.previous;
    if (frame.code == 0) continue;
    const uint64_t name = FieldAt(At(frame.code), layout_->name);
    if (TextOf(*layout_, {}, name).ends_with(python::kModuleCaller)) module_caller_ = name;
  }
}

uint32_t PythonFrames::Define(uint32_t site, uint64_t outer, uint64_t inner) {
  LearnModuleCaller(inner);
  std::vector<Call> calls;
  size_t new_calls = 0;  // The others are in `site`, and only give the modules their paths.
  for (uint64_t address = inner; address != 0 && calls.size() < kDeepest;) {
    if (address != outer && new_calls == calls.size()) ++new_calls;
    address = calls.emplace_back(Read(address)).frame.previous;
  }
  const bool is_in_operator = site != 0;
  std::vector<uint64_t> modules;
  for (size_t i = calls.size(); i-- > 0;) {
    const Call& call = calls[i];
    if (call.module != 0) modules.push_back(call.module);
    if (i >= new_calls || call.frame.code == 0) continue;
    site = cache_.Get(Mix(Mix(1, site), call.key), [&] {
      return call.module != 0 ? DefineModule(site, modules, is_in_operator)
                              : DefineFrame(site, call.frame);
    });
  }
  return site;
}

uint32_t PythonFrames::DefineFrame(uint32_t site, const python::Frame& frame) {
  python::Place place = PlaceOf(*layout_, {}, frame);
  if (place.IsInterpreters()) return site;
  // The module's own frame stands for these.
  if (place.file.ends_with("torch/nn/modules/module.py") &&
      (place.function.find("_call_impl") != std::string::npos || place.function == "inner")) {
    return site;
  }
  return tracer_.Frame(record::SourceFrame{site, FrameKind::kPython, std::move(place.function),
                                           std::move(place.file), place.line});
}

uint32_t PythonFrames::DefineModule(uint32_t site, std::span<const uint64_t> modules,
                                    bool is_in_operator) {
  constexpr size_t kMostPaths = 1 << 16;
  const python::Memory memory(getpid());
  std::string path = ClassNameOf(memory, modules.front());
  const std::lock_guard lock(paths_mutex_);
  if (is_in_operator && paths_.contains(modules.front())) path = paths_[modules.front()];
  for (size_t i = 1; i < modules.size(); ++i) {
    // One may be called by a sibling that it was passed to, or belong to none.
    std::string step = PathBetween(*layout_, memory, modules[i - 1], modules[i]);
    path += "." + (step.empty() ? ClassNameOf(memory, modules[i]) : step);
  }
  if (path.empty()) return site;  // The system forbids such reading.
  if (paths_.size() == kMostPaths) paths_.clear();
  paths_[modules.back()] = path;
  const std::string type = ClassNameOf(memory, modules.back());
  return tracer_.Frame(record::StackFrame{.parent = site,
                                          .name = tracer_.Name(path),
                                          .detail = type != path ? tracer_.Name(type) : 0,
                                          .kind = FrameKind::kModule});
}

}  // namespace ridge::collector
