#include "collect/host/unwinder.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <optional>
#include <utility>
#include <vector>

#include "collect/host/elfutils.hpp"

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

bool SetRegisters(Dwfl_Thread* thread, void* walker) {
  const SampledRegisters& registers = static_cast<Walker*>(walker)->thread.registers;
  Elfutils::Get().dwfl_thread_state_register_pc(thread, registers.instruction);
  // The others come in the order of their numbers in DWARF.
  return Elfutils::Get().dwfl_thread_state_registers(
      thread, SampledRegisters::kFirstNumber, sizeof registers / 8 - 1, &registers.frame_pointer);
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
          *elf = Elfutils::Open(path);
          return -1;
        },
    .find_debuginfo = [](auto...) { return -1; }};

}  // namespace

Unwinder::Unwinder() : walker_(std::make_shared<Walker>()) {
  static Elf* const same_processor = Elfutils::Open("/proc/self/exe");
  if (!same_processor) return;
  session_.reset(Elfutils::Get().dwfl_begin(&kFiles), Elfutils::Get().dwfl_end);
  Elfutils::Get().dwfl_attach_state(session_.get(), same_processor, 1, &kThreads, walker_.get());
}

void Unwinder::AddFile(const std::string& path, uint64_t begin, uint64_t end) {
  if (!session_ || !file_ends_.insert(end).second) return;
  Elfutils::Get().dwfl_report_module(session_.get(), path.c_str(), begin, end);
}

void Unwinder::Walk(const ThreadState& thread, const std::function<bool(uint64_t)>& visit) {
  if (!visit(thread.registers.instruction) || !session_) return;
  walker_->thread = thread;
  walker_->visit = &visit;
  walker_->is_innermost = true;
  walker_->reads.clear();
  const auto take_frame = [](Dwfl_Frame* frame, void* walker) -> int {
    Dwarf_Addr address = 0;
    Elfutils::Get().dwfl_frame_pc(frame, &address, nullptr);
    return static_cast<Walker*>(walker)->TakeFrame(address) ? DWARF_CB_OK : DWARF_CB_ABORT;
  };
  Elfutils::Get().dwfl_getthread_frames(session_.get(), thread.id, take_frame, walker_.get());
  walker_->LastWalk().swap(walker_->reads);
}

}  // namespace ridge::collect
