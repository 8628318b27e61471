#include "collect/host/unwinder.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace ridge::collect {

// What libdw's callbacks work on.
struct Unwinder::Walker {
  struct Read {
    uint64_t address = 0;
    std::optional<uint64_t> word;
    bool is_return_address = false;

    bool operator==(const Read&) const = default;
  };

  [[nodiscard]] std::optional<uint64_t> WordAt(uint64_t address) const {
    // In an epilogue, what was saved there is back in its register. Only this one matters.
    if (address < thread.registers.stack_pointer) return thread.registers.frame_pointer;
    const uint64_t place = address - thread.registers.stack_pointer;
    uint64_t word = 0;
    if (place >= thread.stack.size() || thread.stack.size() - place < sizeof word) return {};
    std::memcpy(&word, &thread.stack[place], sizeof word);
    return word;
  }

  bool VisitCaller(uint64_t return_address) const {
    constexpr uint64_t kAddressBits = (uint64_t{1} << 48) - 1;  // Arm signs it in those above.
    return (*visit)((return_address & kAddressBits) - 1);
  }

  // Returns whether libdw is to go on. It takes microseconds for a frame, and most frames are those
  // of the thread's last sample: where all that it read for them is unchanged, they are reused.
  bool TakeFrame(uint64_t address) {
    if (std::exchange(is_innermost, false)) return true;
    if (!VisitCaller(address)) return false;
    if (reads.empty() || reads.back().word != address) return true;
    reads.back().is_return_address = true;
    const std::vector<Read>& last = LastWalk();
    const auto same = std::ranges::find(last, reads.back());
    const auto is_unchanged = [&](const Read& read) { return WordAt(read.address) == read.word; };
    if (same == last.end() || !std::all_of(same, last.end(), is_unchanged)) return true;
    reads.insert(reads.end(), same + 1, last.end());
    for (auto read = same + 1; read != last.end(); ++read) {
      if (read->is_return_address && !VisitCaller(read->word.value_or(0))) break;
    }
    return false;
  }

  std::vector<Read>& LastWalk() { return last_walks[thread.id % last_walks.size()]; }

  ThreadState thread;
  const std::function<bool(uint64_t)>* visit = nullptr;
  bool is_innermost = true;
  std::vector<Read> reads;
  std::array<std::vector<Read>, 64> last_walks;
};

namespace {

using Walker = Unwinder::Walker;

// Loaded on first use, so that Ridge starts as fast, and runs, without it.
struct Elfutils {
  const SharedLibrary library{{"libdw.so.1"}};

  template <typename Function>
  Function* Find(const char* name) const {
    Function* function = nullptr;
    library.Bind(name, function);
    return function;
  }
#define RIDGE_FUNCTION(name) decltype(::name)* const name = Find<decltype(::name)>(#name)
  RIDGE_FUNCTION(elf_version);
  RIDGE_FUNCTION(elf_begin);
  RIDGE_FUNCTION(elf_cntl);
  RIDGE_FUNCTION(dwfl_begin);
  RIDGE_FUNCTION(dwfl_end);
  RIDGE_FUNCTION(dwfl_report_module);
  RIDGE_FUNCTION(dwfl_attach_state);
  RIDGE_FUNCTION(dwfl_thread_state_registers);
  RIDGE_FUNCTION(dwfl_thread_state_register_pc);
  RIDGE_FUNCTION(dwfl_getthread_frames);
  RIDGE_FUNCTION(dwfl_frame_pc);
#undef RIDGE_FUNCTION
};

const Elfutils& Api() {
  static const Elfutils kApi;
  return kApi;
}

Elf* OpenElf(const std::filesystem::path& path) {
  std::error_code error;
  if (!ElfutilsProblem().empty() || !std::filesystem::is_regular_file(path, error)) return nullptr;
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return nullptr;
  Elf* elf = Api().elf_begin(descriptor, ELF_C_READ_MMAP, nullptr);
  Api().elf_cntl(elf, ELF_C_FDREAD);
  close(descriptor);
  return elf;
}

bool SetRegisters(Dwfl_Thread* thread, void* walker) {
  const SampledRegisters& registers = static_cast<Walker*>(walker)->thread.registers;
  Api().dwfl_thread_state_register_pc(thread, registers.instruction);
  // The others come in the order of their numbers in DWARF.
  return Api().dwfl_thread_state_registers(thread, SampledRegisters::kFirstNumber,
                                           sizeof registers / 8 - 1, &registers.frame_pointer);
}

bool ReadMemory(Dwfl* /*session*/, Dwarf_Addr address, Dwarf_Word* result, void* data) {
  Walker& walker = *static_cast<Walker*>(data);
  const std::optional<uint64_t> word = walker.WordAt(address);
  walker.reads.push_back({address, word});
  *result = word.value_or(0);
  return word.has_value();
}

constexpr Dwfl_Thread_Callbacks kThreads = {
    .next_thread = [](Dwfl*, void*, void**) { return 0; },
    .get_thread = [](Dwfl*, pid_t, void* walker,
                     void** thread) { return (*thread = walker) != nullptr; },
    .memory_read = ReadMemory,
    .set_initial_registers = SetRegisters};

// No descriptor stays open, and libdw does not look for debug files, which it would download.
constexpr Dwfl_Callbacks kFiles = {
    .find_elf =
        [](Dwfl_Module*, void**, const char* path, Dwarf_Addr, char**, Elf** elf) {
          *elf = OpenElf(path);
          return -1;
        },
    .find_debuginfo = [](auto...) { return -1; }};

}  // namespace

const std::string& ElfutilsProblem() {
  static const std::string kProblem = []() -> std::string {
    try {
      Api().elf_version(EV_CURRENT);
      return "";
    } catch (const Error& error) {
      return error.what();
    }
  }();
  return kProblem;
}

Unwinder::Unwinder() : walker_(std::make_shared<Walker>()) {
  static Elf* const same_processor = OpenElf("/proc/self/exe");
  if (!same_processor) return;
  session_.reset(Api().dwfl_begin(&kFiles), Api().dwfl_end);
  Api().dwfl_attach_state(session_.get(), same_processor, 1, &kThreads, walker_.get());
}

void Unwinder::AddFile(const std::string& path, uint64_t begin, uint64_t end) {
  if (!session_ || !file_ends_.insert(end).second) return;
  Api().dwfl_report_module(session_.get(), path.c_str(), begin, end);
}

void Unwinder::Walk(const ThreadState& thread, const std::function<bool(uint64_t)>& visit) {
  if (!visit(thread.registers.instruction) || !session_) return;
  walker_->thread = thread;
  walker_->visit = &visit;
  walker_->is_innermost = true;
  walker_->reads.clear();
  const auto take_frame = [](Dwfl_Frame* frame, void* walker) -> int {
    Dwarf_Addr address = 0;
    Api().dwfl_frame_pc(frame, &address, nullptr);
    return static_cast<Walker*>(walker)->TakeFrame(address) ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  Api().dwfl_getthread_frames(session_.get(), thread.id, take_frame, walker_.get());
  walker_->LastWalk().swap(walker_->reads);
}

}  // namespace ridge::collect
