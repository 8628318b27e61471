#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "record/fields.hpp"

// What launchers and collectors store. docs/workload-format.md describes the same for other tools.
namespace ridge::record {

struct Property {
  std::string name;
  std::string value;
};
void Fields(Is<Property> auto& property, auto field) {
  field(1, property.name);
  field(2, property.value);
}

struct Device {
  int32_t id = 0;
  std::string vendor;  // "amd" through ROCm, "nvidia" through CUDA, "vulkan", or unknown.
  std::string arch;
  std::string model;
  std::vector<Property> properties;
  uint32_t maker = 0;  // Its PCI id. Needed only where `vendor` does not tell.
  // On the PCI bus, plus 1; 0 if unknown. Unlike `id`, it is the same in every process.
  uint64_t address = 0;
};
void Fields(Is<Device> auto& device, auto field) {
  field(1, device.id);
  field(2, device.vendor);
  field(3, device.arch);
  field(4, device.model);
  field(5, device.properties);
  field(6, device.maker);
  field(7, device.address);
}

struct Note {
  std::string code;  // Stable, in snake case.
  std::string message;
};
void Fields(Is<Note> auto& note, auto field) {
  field(1, note.code);
  field(2, note.message);
}

// Counters that are read together.
struct Pass {
  std::vector<std::string> counters;
  // Runs of the kernel that it takes beyond one. If any, only kernel replay can read it.
  uint32_t extra_runs = 0;
};
void Fields(Is<Pass> auto& pass, auto field) {
  field(1, pass.counters);
  field(2, pass.extra_runs);
}

inline constexpr size_t kMostPasses = 256;

struct Plan {
  std::vector<Pass> passes;     // The most useful first.
  uint32_t summary_passes = 0;  // How many of them the summary needs.
  // If not 0, the timer is the first source, and this many hold what it cannot give. They are
  // counted for the top kernels only.
  uint32_t focus_passes = 0;
};
void Fields(Is<Plan> auto& plan, auto field) {
  field(1, plan.passes);
  field(2, plan.summary_passes);
  field(3, plan.focus_passes);
}

// One start of the program, as its launcher saw it.
struct Run {
  Plan plan;
  std::vector<Property> properties;  // Of the machine and the command, for System Info.
  std::vector<std::string> blocks;   // The `-b` tokens.
  std::vector<Note> notes;
};
void Fields(Is<Run> auto& run, auto field) {
  field(1, run.plan);
  field(2, run.properties);
  field(3, run.blocks);
  field(4, run.notes);
}

struct Process {
  int32_t pid = 0;
  int32_t rank = 0;
  int64_t start_ns = 0;  // Since 1970. Launch times count from here.
  uint32_t guest = 0;    // 1 plus the number in its launch ids; 0 if that is the file's.

  // A launch id has 24 bits for it.
  [[nodiscard]] uint32_t Guest(uint32_t file) const {
    return (guest ? guest - 1 : file) & 0xffffff;
  }
};
void Fields(Is<Process> auto& process, auto field) {
  field(1, process.pid);
  field(2, process.rank);
  field(3, process.start_ns);
  field(4, process.guest);
}

struct Kernel {
  std::string symbol;
  uint64_t code_hash = 0;  // Of the machine code; 0 if unknown.
};
void Fields(Is<Kernel> auto& kernel, auto field) {
  field(1, kernel.symbol);
  field(2, kernel.code_hash);
}

struct Shape {
  uint32_t grid_x = 0, grid_y = 0, grid_z = 0;  // In blocks.
  uint32_t block_x = 0, block_y = 0, block_z = 0;
  uint32_t shared_bytes = 0;  // Per block.
  uint32_t local_bytes = 0;   // Per thread.
  uint32_t registers = 0;
  // On AMD GPUs only, where a kernel always has scalar registers.
  uint32_t scalar_registers = 0;
  uint32_t accumulation_registers = 0;
  uint64_t work_items = 0;  // In all, as the last workgroups may be partial.

  auto operator<=>(const Shape&) const = default;
};
void Fields(Is<Shape> auto& shape, auto field) {
  field(1, shape.grid_x);
  field(2, shape.grid_y);
  field(3, shape.grid_z);
  field(4, shape.block_x);
  field(5, shape.block_y);
  field(6, shape.block_z);
  field(7, shape.shared_bytes);
  field(8, shape.local_bytes);
  field(9, shape.registers);
  field(10, shape.scalar_registers);
  field(11, shape.accumulation_registers);
  field(12, shape.work_items);
}

struct RangeStack {
  std::vector<std::string> names;  // Outermost first.
};
void Fields(Is<RangeStack> auto& stack, auto field) { field(1, stack.names); }

// One pass's values for a launch, in the order of its counters. NaN for one that was not read.
struct Reading {
  uint32_t pass = 0;
  std::vector<double> values;
};
void Fields(Is<Reading> auto& reading, auto field) {
  field(1, reading.pass);
  field(2, reading.values);
}

// Names a file of kept code (code_store.hpp), and kernels in it. An id may come again with others.
struct CodeObject {
  uint64_t id = 0;
  std::vector<std::string> symbols;
};
void Fields(Is<CodeObject> auto& object, auto field) {
  field(1, object.id);
  field(2, object.symbols);
}

// An instruction at which PC sampling found wavefronts, and what they were doing there.
struct SampleSite {
  uint64_t offset = 0;       // In bytes: within `function`, or else the code object.
  std::string instruction;   // Empty if it could not be disassembled.
  std::string source;        // "file:line"; empty without debug information.
  std::string state;         // "issued", a reason for a stall, or empty if the method has none.
  uint64_t code_object = 0;  // Its CodeObject::id; 0 if unknown.
  std::string function;      // On NVIDIA, the symbol of the kernel or of a function that it calls.
};
void Fields(Is<SampleSite> auto& site, auto field) {
  field(1, site.offset);
  field(2, site.instruction);
  field(3, site.source);
  field(4, site.state);
  field(5, site.code_object);
  field(6, site.function);
}

struct Samples {
  uint32_t site = 0;  // Numbered from 0 as they occur in a file.
  uint64_t count = 0;
};
void Fields(Is<Samples> auto& samples, auto field) {
  field(1, samples.site);
  field(2, samples.count);
}

// In a guest, its times are on the steady clock, and its numbers are those that the Recorder
// gave. A log stores it whole, or leaves to the launch's event what that holds.
struct Launch {
  uint64_t sequence = 0;  // Launch order in the process. Records come in any order.
  uint32_t kernel = 0;    // Kernels, shapes and stacks are numbered from 0 as they occur in a file.
  uint32_t shape = 0;
  uint32_t ranges = 0;  // The number of a stack plus 1, or 0 for none.
  int32_t gpu = 0;
  uint64_t number = 0;  // Among the launches of its kernel, from 1; 0 if unknown.
  int64_t start_ns = 0;
  uint64_t duration_ns = 0;  // 0 if unknown.
  uint64_t arguments_hash = 0;
  uint64_t buffers_hash = 0;
  bool disturbed = false;  // It ran alone, under the counters.
  std::vector<Reading> readings;
  bool uncountable = false;  // No run can count it: a collective, say.
  std::vector<Samples> samples;
  // Only for its event.
  uint64_t stream = 0;
  uint64_t flow = 0;
  uint32_t thread = 0;
  uint8_t flags = 0;
  uint32_t site = 0;
};
void Fields(Is<Launch> auto& launch, auto field) {
  field(1, launch.sequence);
  field(2, launch.kernel);
  field(3, launch.shape);
  field(4, launch.ranges);
  field(5, launch.gpu);
  field(6, launch.number);
  field(7, launch.start_ns);
  field(8, launch.duration_ns);
  field(9, launch.arguments_hash);
  field(10, launch.buffers_hash);
  field(11, launch.disturbed);
  field(12, launch.readings);
  field(13, launch.uncountable);
  field(14, launch.samples);
}

// What one chunk of a process's file holds. Decoding them all into one gives the whole file.
struct ProcessLog {
  std::optional<Process> process;
  std::vector<Device> devices;
  std::vector<Kernel> kernels;
  std::vector<Shape> shapes;
  std::vector<RangeStack> range_stacks;
  std::vector<Launch> launches;
  std::vector<Note> notes;
  bool finished = false;  // Everything that the process recorded is in the file.
  std::vector<SampleSite> sample_sites;
  std::vector<CodeObject> code_objects;
  // Passes that the collector chose itself. Readings number them on from those of the plan.
  std::vector<Pass> passes;
};
void Fields(Is<ProcessLog> auto& log, auto field) {
  field(1, log.process);
  field(2, log.devices);
  field(3, log.kernels);
  field(4, log.shapes);
  field(5, log.range_stacks);
  field(6, log.launches);
  field(7, log.notes);
  field(8, log.finished);
  field(9, log.sample_sites);
  field(10, log.code_objects);
  field(11, log.passes);
}

}  // namespace ridge::record
