#include "collect/host/python_stacks.hpp"

#include <filesystem>

#include "base/format.hpp"
#include "collect/host/host_binary.hpp"

namespace ridge::collect {
namespace {

using python::FieldAt;
using python::Layout;
using python::Memory;

// The innermost frame of the thread whose stack has this pointer. The C library keeps a thread's
// own data, to which its pthread_t points, just above its stack. The main thread's lies elsewhere.
uint64_t TopOf(const Layout& layout, const Memory& memory, uint64_t runtime, bool is_main,
               uint64_t stack_pointer) {
  constexpr int kMostThreads = 1024;
  constexpr uint64_t kDeepestStack = 1 << 20;
  const auto place = [&](uint16_t at) {
    return layout.minor >= 13 ? memory.Word(runtime + at) : at;
  };
  const uint64_t interpreter = memory.Word(runtime + place(layout.first_interpreter));
  uint64_t thread = memory.Word(interpreter + place(layout.first_thread));
  for (int i = 0; thread != 0 && i < kMostThreads; ++i) {
    const std::string state = memory.Bytes(thread, layout.pthread + 8);
    thread = FieldAt(state.data(), 8);
    const bool is_found =
        is_main ? thread == 0  // The oldest comes last.
                : FieldAt(state.data(), layout.pthread) - stack_pointer < kDeepestStack;
    if (!is_found) continue;
    const uint64_t top = FieldAt(state.data(), layout.top);
    return layout.HasFrameInTop() ? memory.Word(top + layout.frame_in_top) : top;
  }
  return 0;
}

}  // namespace

void PythonStacks::AddMapping(int32_t pid, AddressRange range, uint64_t offset,
                              const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  if (!name.starts_with("python") && !name.starts_with("libpython")) return;
  const HostBinary binary(path);
  const std::optional<Elf64_Sym> runtime = binary.Exported("_PyRuntime");
  const std::optional<Elf64_Sym> evaluator = binary.Exported("_PyEval_EvalFrameDefault");
  if (!runtime || !evaluator) return;
  const uint64_t shift = range.begin - binary.AddressOf(offset);
  const std::optional<Elf64_Sym> version = binary.Exported("Py_Version");
  processes_[pid] = {
      .interpreter = {shift + binary.AddressOf(0), shift + binary.EndAddress()},
      .evaluator = {shift + evaluator->st_value, shift + evaluator->st_value + evaluator->st_size},
      .runtime = shift + runtime->st_value,
      .version = version ? shift + version->st_value : 0,
      .minor = binary.Exported("Py_NewRef")                ? 10
               : binary.Exported("PyThreadState_GetFrame") ? 9
                                                           : 8,
      .has_gil = !binary.Exported("_Py_DecRefShared")};
}

void PythonStacks::Fork(int32_t parent, int32_t child) {
  const auto found = processes_.find(parent);
  if (found == processes_.end()) return;
  Process copy = found->second;
  processes_[child] = std::move(copy);
}

const Layout* PythonStacks::LayoutOf(const Process& process, const Memory& memory) {
  const uint64_t version = process.version != 0 ? memory.Word(process.version) : 0;
  if (process.version != 0 && version == 0) return nullptr;  // It has ended.
  const int minor = version != 0 ? static_cast<int>(version >> 16 & 0xff) : process.minor;
  const Layout* layout = process.has_gil ? python::LayoutOf(minor) : nullptr;
  if (!layout) {
    problem_ = python::UnknownVersionText(Format("3.{}{}", minor,
                                                 !process.has_gil ? "t"
                                                 : minor == 8     ? " or older"
                                                                  : ""));
  }
  return layout;
}

PythonStack PythonStacks::Read(int32_t pid, int32_t thread_id, uint64_t stack_pointer) {
  constexpr size_t kDeepest = 256;
  constexpr size_t kMostPlaces = 1 << 16;
  const auto found = processes_.find(pid);
  if (found == processes_.end()) return {};
  Process& process = found->second;
  const Memory memory(pid);
  const Layout* const layout = LayoutOf(process, memory);
  if (!layout) return {};
  if (process.places.size() > kMostPlaces) process.places.clear();

  PythonStack stack{.interpreter = process.interpreter, .evaluator = process.evaluator};
  uint64_t address = TopOf(*layout, memory, process.runtime, thread_id == pid, stack_pointer);
  for (size_t depth = 0; address != 0 && depth < kDeepest; ++depth) {
    const python::Frame frame =
        ParseFrame(*layout, memory.Bytes(address, python::kFrameBytes).data());
    address = frame.previous;
    if (frame.code == 0) continue;
    const std::string code = memory.Bytes(frame.code, python::kCodeBytes);
    auto& place = process.places[PlaceKey(*layout, frame, code.data())];
    if (!place) place = std::make_shared<python::Place>(PlaceOf(*layout, memory, frame));
    // The thread may have left the frame while it was being read.
    if (!place->function.empty() && !place->file.empty() && !place->IsInterpreters())
      stack.places.push_back(place);
  }
  return stack;
}

}  // namespace ridge::collect
