#include "view/files/code_json.hpp"

#include <set>

#include "analysis/code/code_comparison.hpp"
#include "base/json_writer.hpp"
#include "isa/rules.hpp"
#include "isa/source_lines.hpp"
#include "tables/results/results.hpp"
#include "view/files/json_report.hpp"

namespace ridge {
namespace {

using isa::InstructionIndex;

constexpr int kSchemaVersion = 1;
constexpr size_t kPeakLines = 3;
constexpr uint32_t kLinesAround = 3;

void WriteOptional(std::string_view name, std::optional<uint32_t> number, JsonWriter& json) {
  json.Member(name, number ? static_cast<double>(*number) : kUnknown);
}

void WriteIndex(std::string_view name, uint32_t index, JsonWriter& json) {
  WriteOptional(name, index == isa::kNone ? std::nullopt : std::optional(index), json);
}

void WriteStates(const std::map<std::string, uint64_t>& states, JsonWriter& json) {
  json.Key("states").Object([&] {
    for (const auto& [state, count] : states) json.Member(state, count);
  });
}

class FunctionWriter {
 public:
  FunctionWriter(const FunctionReport& function, JsonWriter& json)
      : function_(function),
        inspection_(function.inspection),
        sources_(function.Sources()),
        lines_(isa::SourceLines(*function.module, *function.code, inspection_)),
        json_(json) {}

  void Write(const CodeJsonOptions& options) {
    json_.Member("name", function_.name);
    json_.Member("symbol", function_.code->symbol);
    function_.code->arch.empty() ? json_.Member("arch", kUnknown)
                                 : json_.Member("arch", function_.code->arch);
    json_.Member("instructions", inspection_.steps.size());
    json_.Member("instructions_without_line", inspection_.instructions_without_line);
    if (function_.kernel) json_.Member("time_percent", function_.time_percent);
    if (function_.time_estimate) {
      WriteObject(tables::EstimateShape(), json_.Key("time_percent_estimate"),
                  *function_.time_estimate);
    }
    if (HasSamples()) json_.Member("samples", inspection_.sample_count);
    json_.Key("resources").Object([&] { WriteResources(); });
    if (inspection_.occupancy)
      json_.Key("occupancy").Object([&] { WriteOccupancy(*inspection_.occupancy); });
    json_.Key("counts").Object([&] {
      for (const auto& [name, field] : isa::kCountFields)
        json_.Member(name, inspection_.counts.*field);
    });
    WriteMix(inspection_.mix);
    json_.Key("findings").Objects(inspection_.findings, [&](const auto& finding) {
      WriteFinding(finding, options);
    });
    json_.Key("loops").Objects(inspection_.loops, [&](const auto& loop) { WriteLoop(loop); });
    json_.Key("pressure").Object([&] { WritePressure(); });
    json_.Key("waits").Array(inspection_.waits, [&](const isa::Wait& wait) {
      if (isa::IsListed(wait)) json_.Object([&] { WriteWait(wait); });
    });
    json_.Key("lines").Array(lines_, [&](const isa::SourceLine& line) {
      if (line.place != isa::kNoPlace) json_.Object([&] { WriteLine(line); });
    });
    if (options.with_listing) json_.Key("listing").Object([&] { WriteListing(options); });
  }

 private:
  [[nodiscard]] bool HasSamples() const { return inspection_.sample_count > 0; }

  void WritePlace(isa::PlaceId place) {
    if (place == isa::kNoPlace) {
      json_.Member("file", kUnknown);
      json_.Member("line", kUnknown);
      return;
    }
    json_.Member("file", sources_.FileName(sources_[place].file));
    json_.Member("line", sources_[place].line);
  }

  void WriteIndices(std::string_view name, const std::vector<InstructionIndex>& indices) {
    json_.Key(name).Array(indices, [&](InstructionIndex index) { json_.Value(index); });
  }

  void WriteMix(const isa::Mix& mix) {
    json_.Key("mix").Object([&] {
      for (size_t kind = 0; kind < mix.size(); ++kind)
        json_.Member(isa::kKindNames[kind], mix[kind]);
    });
  }

  void WriteResources() {
    const isa::Resources& resources = inspection_.resources;
    for (const auto& [name, field] : isa::kResourceFields)
      WriteOptional(name, resources.*field, json_);
    WriteOptional("total_vgpr", resources.total_vgpr, json_);
    WriteOptional("vgpr_spills", resources.vgpr_spills, json_);
    WriteOptional("sgpr_spills", resources.sgpr_spills, json_);
    WriteOptional("workgroup_size", resources.workgroup_size, json_);
  }

  void WriteOccupancy(const isa::Occupancy& occupancy) {
    json_.Member("waves", occupancy.waves);
    json_.Member("max_waves", occupancy.most_waves);
    json_.Member("limiter", Name(occupancy.limiter));
    if (!occupancy.next) return;
    json_.Key("next").Object([&] {
      json_.Member("waves", occupancy.next->waves);
      json_.Member("fewer_vgprs", occupancy.next->fewer_vgprs);
      json_.Member("fewer_sgprs", occupancy.next->fewer_sgprs);
      json_.Member("fewer_lds_bytes", occupancy.next->fewer_lds_bytes);
    });
  }

  void WriteFinding(const isa::Finding& finding, const CodeJsonOptions& options) {
    json_.Member("rule", finding.rule->name);
    WritePlace(finding.place);
    json_.Member("count", finding.instructions.size());
    json_.Member("loop_depth", finding.loop_depth);
    json_.Member("message", finding.message);
    json_.Member("cycles", finding.cycles);
    if (HasSamples()) json_.Member("samples", finding.samples);
    if (finding.place != isa::kNoPlace && options.with_paths)
      json_.Member("path", sources_.Path(sources_[finding.place].file));
    if (const auto callers = sources_.Callers(finding.place); !callers.empty()) {
      json_.Key("inlined_at").Objects(callers, [&](isa::PlaceId caller) { WritePlace(caller); });
    }
    if (!function_.module->path.empty()) {
      json_.Member("assembly_line",
                   function_.code->instructions[finding.instructions.front()].text_line);
    }
    if (!options.with_listing) return;
    WriteIndices("instructions", finding.instructions);
    WriteIndices("loads", finding.loads);
  }

  void WriteLoop(const isa::Loop& loop) {
    WritePlace(isa::PlaceOf(loop, *function_.module, *function_.code));
    json_.Member("depth", loop.depth);
    WriteIndex("parent", loop.parent, json_);
    json_.Member("first", loop.first);
    json_.Member("last", loop.last);
    json_.Member("instructions", loop.instructions);
    WriteMix(loop.mix);
  }

  void WritePressure() {
    json_.Member("live_vgpr", isa::MostLiveRegisters(inspection_));
    json_.Key("lines").Objects(isa::PressurePeaks(lines_, kPeakLines),
                               [&](const isa::SourceLine& line) {
                                 WritePlace(line.place);
                                 json_.Member("live_vgpr", line.live_registers);
                               });
  }

  void WriteWait(const isa::Wait& wait) {
    json_.Member("instruction", wait.instruction);
    WritePlace(function_.PlaceOf(wait.instruction));
    json_.Member("kind", Name(wait.kind));
    json_.Member("loop_depth", inspection_.DepthOf(wait.loop));
    WriteIndices("loads", wait.loads);
    json_.Key("last_load").Object([&] { WritePlace(function_.PlaceOf(wait.loads.back())); });
    json_.Member("instructions_between", wait.instructions_between);
    json_.Member("cycles_between", wait.cycles_between);
  }

  void WriteLine(const isa::SourceLine& line) {
    WritePlace(line.place);
    json_.Member("instructions", line.instructions);
    json_.Member("with_inlined", line.with_inlined);
    if (line.instructions > 0) json_.Member("live_vgpr", line.live_registers);
    if (!HasSamples()) return;
    json_.Member("samples", line.samples);
    json_.Member("cost", line.cost);
    WriteStates(line.cost_by_state, json_);
  }

  void WriteListing(const CodeJsonOptions& options) {
    std::map<isa::FileId, std::set<uint32_t>> files;
    for (const isa::SourceLine& line : lines_) {
      if (line.place != isa::kNoPlace)
        files[sources_[line.place].file].insert(sources_[line.place].line);
    }
    std::map<isa::FileId, size_t> file_indices;
    json_.Key("files").Objects(files, [&](const auto& file) {
      file_indices.emplace(file.first, file_indices.size());
      const std::string& path = sources_.Path(file.first);
      json_.Member("path", options.with_paths ? path : sources_.FileName(file.first));
      if (options.source) WriteSource(path, file.second, *options.source);
    });
    std::map<InstructionIndex, std::string_view> labels;
    for (const isa::Label& label : function_.code->labels) labels[label.instruction] = label.name;
    InstructionIndex next = 0;
    json_.Key("instructions")
        .Objects(function_.code->instructions, [&](const isa::Instruction& instruction) {
          const InstructionIndex index = next++;
          json_.Member("text", instruction.text);
          if (labels.contains(index)) json_.Member("label", labels[index]);
          if (instruction.address != isa::kNone) json_.Member("offset", instruction.address);
          if (const isa::Place& place = sources_[function_.PlaceOf(index)]; place.line > 0) {
            json_.Member("file", file_indices[place.file]);
            json_.Member("line", place.line);
          }
          WriteStep(index);
        });
  }

  void WriteSource(const std::string& path, const std::set<uint32_t>& used, SourceText& source) {
    std::set<uint32_t> shown;
    for (const uint32_t line : used) {
      for (uint32_t i = 0; i <= 2 * kLinesAround; ++i) {
        const uint32_t near = line + i - kLinesAround;
        if (source.Line(path, near)) shown.insert(near);
      }
    }
    json_.Key("lines").Objects(shown, [&](uint32_t line) {
      json_.Member("line", line);
      json_.Member("text", *source.Line(path, line));
    });
  }

  void WriteStep(InstructionIndex index) {
    const isa::Step& step = inspection_.steps[index];
    json_.Member("kind", Name(step.kind));
    json_.Member("loop_depth", inspection_.DepthOf(step.loop));
    json_.Member("live_vgpr", step.live_registers);
    const auto samples = inspection_.samples.find(index);
    if (samples == inspection_.samples.end()) return;
    json_.Member("samples", samples->second.taken);
    json_.Member("blamed", samples->second.blamed);
    json_.Member("cost", samples->second.Cost());
    WriteStates(samples->second.by_state, json_);
    if (!samples->second.waits_for.empty()) WriteIndices("waits_for", samples->second.waits_for);
  }

  const FunctionReport& function_;
  const isa::Inspection& inspection_;
  const isa::SourceMap& sources_;
  std::vector<isa::SourceLine> lines_;
  JsonWriter& json_;
};

void WriteReport(const CodeReport& report, const CodeJsonOptions& options, JsonWriter& json) {
  for (const bool is_kernel : {true, false}) {
    json.Key(is_kernel ? "kernels" : "functions")
        .Array(report.functions, [&](const FunctionReport& function) {
          if (function.code->is_kernel == is_kernel)
            json.Object([&] { FunctionWriter(function, json).Write(options); });
        });
  }
  json.Key("notes").Array(report.notes,
                          [&](const Note& note) { WriteObject(tables::NoteShape(), json, note); });
}

void WriteChanges(std::string_view key, const std::vector<CodeChange>& changes, JsonWriter& json) {
  json.Key(key).Objects(changes, [&](const CodeChange& change) {
    json.Member("name", change.name);
    WriteOptional("baseline", change.baseline, json);
    WriteOptional("current", change.current, json);
  });
}

void WriteComparison(const CodeComparison& comparison, JsonWriter& json) {
  json.Key("comparisons").Objects(comparison.pairs, [&](const FunctionPair& pair) {
    json.Member("baseline", pair.baseline->name);
    json.Member("current", pair.current->name);
    json.Member("arch", pair.current->code->arch);
    json.Member("paired_by", Name(pair.rule));
    WriteChanges("changes", pair.changes, json);
    WriteChanges("findings", pair.findings, json);
    json.Key("loops").Objects(pair.loops, [&](const LoopPair& loop) {
      WriteIndex("baseline", loop.baseline, json);
      WriteIndex("current", loop.current, json);
      WriteChanges("changes", loop.changes, json);
    });
  });
  const auto write_name = [&](const FunctionReport* function) { json.Value(function->name); };
  json.Key("only_in_baseline").Array(comparison.only_in_baseline, write_name);
  json.Key("only_in_current").Array(comparison.only_in_current, write_name);
}

}  // namespace

std::string CodeJson(const CodeReport& report, const CodeJsonOptions& options) {
  JsonWriter json;
  json.Object([&] {
    json.Member("schema", kSchemaVersion);
    WriteReport(report, options, json);
    json.Key("advice").Object([&] {
      for (const isa::Rule& rule : isa::Rules()) json.Member(rule.name, rule.advice);
    });
    if (!options.baseline) return;
    json.Key("baseline").Object([&] { WriteReport(*options.baseline, options, json); });
    WriteComparison(CompareCode(*options.baseline, report), json);
  });
  return json.Take();
}

}  // namespace ridge
