#include "import/nsys/stacks.hpp"

#include <algorithm>
#include <set>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::nsys {
namespace {

using timeline::FrameKind;
using timeline::StackFrame;

// nsys writes a payload without blanks, and its members in one order.
constexpr std::string_view kStartOfSample = R"({"Python Periodic Sampling":)";
constexpr std::string_view kStartOfCall = R"({"Python Backtrace on CUDA":)";
constexpr std::string_view kRunning = R"("Thread state":"Running")";

std::string_view BaseName(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The program's executable. A library cannot be told from those of frameworks.
bool IsOwnModule(std::string_view path) {
  const std::string_view file = BaseName(path);
  return timeline::IsOwnSource(path) && file.find(".so") == file.npos &&
         !file.starts_with("python") && !file.starts_with('[');
}

// CUDA's runtime is mostly linked into the program.
bool IsOfCudaRuntime(std::string_view function) {
  return function.starts_with("cuda") || function.starts_with("libcudart") ||
         function.starts_with("__cuda") || function == "_start" ||
         function.find("__device_stub_") != function.npos;
}

// "scale" for "void (anonymous namespace)::scale<int>(int*)".
std::string BareName(std::string_view function) {
  constexpr std::string_view kAnonymous = "(anonymous namespace)";
  const size_t anonymous = function.substr(0, function.find('<')).find(kAnonymous);
  if (anonymous != function.npos && anonymous == function.find('('))
    function.remove_prefix(anonymous + kAnonymous.size());
  function = function.substr(0, function.find_first_of("<("));
  return std::string(function.substr(function.find_last_of(" :") + 1));
}

std::set<std::string> KernelsOf(Session& session) {
  std::set<std::string> names;
  session.Database().ForEachRow(
      Format("SELECT DISTINCT * FROM ({})",
             session.Database().Selection("CUPTI_ACTIVITY_KIND_KERNEL", "shortName")),
      [&](const SqlRow& row) { names.insert(session.Text(row.Integer(0))); });
  return names;
}

// nsys keeps Python's names as its viewer shows them, in HTML.
std::string Unescaped(std::string text) {
  for (const auto& [entity, sign] : {std::pair("&lt;", "<"), {"&gt;", ">"}}) {
    for (size_t at = 0; (at = text.find(entity, at)) != std::string::npos;)
      text.replace(at, 4, sign);
  }
  return text;
}

// Addresses without a symbol would make most stacks differ, so those of a module share a name.
// A frame without a name is left out.
StackFrame FrameOf(Session& session, const SqlRow& row, CallChains::Of events,
                   const std::set<std::string>& kernels) {
  const std::string module = session.Text(row.Integer(2));
  const bool is_resolved = row.Or(3) == 0;
  const std::string function = is_resolved ? session.Text(row.Integer(1)) : "";
  const std::string_view file = BaseName(module);
  const bool is_call_site = events == CallChains::Of::kCudaCalls;
  // Such as "[Broken backtraces]", where unwinding ended.
  if (function.starts_with('[') || file.starts_with("libToolsInjection") ||
      (is_call_site && (!is_resolved || file.starts_with("libcupti")))) {
    return {};
  }
  const std::string name = is_resolved             ? function.substr(0, function.find("@@"))
                           : file.starts_with('[') ? std::string(file)
                                                   : Format("[{}]", file);
  // nvcc launches each kernel from a function of the same name.
  return {.name = session.Builder().Name(name),
          .kind = is_call_site ? FrameKind::kNative : FrameKind::kPlain,
          .is_own = is_call_site && IsOwnModule(module) && !IsOfCudaRuntime(function) &&
                    !kernels.contains(BareName(function))};
}

uint32_t StackOfFrames(timeline::Tables& tables, uint32_t stack,
                       std::span<const StackFrame> innermost_first) {
  for (size_t i = innermost_first.size(); i-- > 0;) {
    StackFrame frame = innermost_first[i];
    frame.parent = stack;
    stack = tables.AddStack(frame);
  }
  return stack;
}

}  // namespace

std::optional<PythonPayload> ParsePythonPayload(std::string_view json) {
  static const RE2 kFrame(R"("Function":(\d+),"File":(\d+),"Line":(-?\d+))");
  PythonPayload payload{json.starts_with(kStartOfSample), json.find(kRunning) != json.npos};
  if (!payload.is_sample && !json.starts_with(kStartOfCall)) return std::nullopt;
  re2::StringPiece rest(json.data(), json.size());
  PythonPayload::Frame frame;
  for (int32_t line = 0; payload.frames.size() < kDeepestStackOfDatabase &&
                         RE2::FindAndConsume(&rest, kFrame, &frame.function, &frame.file, &line);) {
    frame.line = std::max(line, 0);
    payload.frames.push_back(frame);
  }
  return payload;
}

std::string JsonOf(const PythonPayload& payload) {
  std::vector<std::string> frames;
  frames.reserve(payload.frames.size());
  for (const auto& [function, file, line] : payload.frames)
    frames.push_back(Format(R"({{"Function":{},"File":{},"Line":{}}})", function, file, line));
  return Format(R"({}{{{}"Frames":[{}]}}}})", payload.is_sample ? kStartOfSample : kStartOfCall,
                payload.is_running ? Format("{},", kRunning) : "", Join(frames, ","));
}

bool LacksPythonStacks(ReadOnlyDatabase& database) {
  bool has_schema = false;
  bool lacks = false;
  database.ForEachRowOf(
      "NVTX_PAYLOAD_SCHEMAS", "name", [&](const SqlRow&) { has_schema = true; },
      "WHERE name LIKE 'Python %'");
  if (!has_schema) return false;
  database.ForEachRowOf(
      "NVTX_EVENTS", "eventType text textId jsonText", [&](const SqlRow&) { lacks = true; },
      "WHERE eventType = 34 AND coalesce(text, textId, jsonText) IS NULL LIMIT 1");
  return lacks;
}

CallChains::CallChains(Session& session, std::string_view table, Of events) {
  if (!session.Database().HasRows(table)) return;
  const std::set<std::string> kernels =
      events == Of::kCudaCalls ? KernelsOf(session) : std::set<std::string>();
  std::unordered_map<uint64_t, StackFrame> known;
  std::vector<StackFrame> frames;
  std::optional<int64_t> chain;
  const auto end_chain = [&] {
    if (chain)
      stacks_.emplace_back(*chain, StackOfFrames(session.Builder().GetTables(), 0, frames));
    frames.clear();
  };
  session.Database().ForEachRowOf(
      table, "id symbol module unresolved stackDepth",
      [&](const SqlRow& row) {
        if (row.Integer(0) != chain) end_chain();
        chain = row.Integer(0);
        const uint64_t symbol = row.Or(3) == 0 ? row.Or<uint32_t>(1) : UINT32_MAX;
        const auto [entry, is_new] = known.try_emplace(symbol << 32 | row.Or<uint32_t>(2));
        if (is_new) entry->second = FrameOf(session, row, events, kernels);
        const StackFrame& frame = entry->second;
        const bool repeats_module =
            symbol == UINT32_MAX && !frames.empty() && frames.back().name == frame.name;
        if (frame.name == 0 || repeats_module || frames.size() == kDeepestStackOfDatabase) return;
        frames.push_back(frame);
      },
      "ORDER BY id, stackDepth");
  end_chain();
}

uint32_t CallChains::StackOf(std::optional<int64_t> chain) const {
  if (!chain) return 0;
  const auto found = std::ranges::lower_bound(stacks_, std::pair(*chain, uint32_t{0}));
  return found != stacks_.end() && found->first == *chain ? found->second : 0;
}

PythonStacks::PythonStacks(Session& session) : tables_(session.Builder().GetTables()) {
  if (!session.Database().HasRows("NVTX_PAYLOAD_SCHEMAS")) return;
  std::map<std::pair<int64_t, int64_t>, StackFrame> known;
  std::vector<StackFrame> frames;
  session.Database().ForEachRowOf(
      "NVTX_EVENTS", "start globalTid jsonText",
      [&](const SqlRow& row) {
        const std::optional<PythonPayload> payload = ParsePythonPayload(row.Text(2));
        if (!payload) return;
        frames.clear();
        for (const PythonPayload::Frame& frame : payload->frames) {
          const auto [entry, is_new] = known.try_emplace({frame.function, frame.file});
          if (is_new) {
            const std::string path = Unescaped(session.Text(frame.file));
            entry->second = {
                .name = session.Builder().Name(Unescaped(session.Text(frame.function))),
                .file = session.Trace().File(path),
                .kind = FrameKind::kPython,
                .is_own = timeline::IsOwnSource(path)};
          }
          frames.emplace_back(entry->second).line = frame.line;
        }
        (payload->is_sample ? samples_ : of_calls_)[row.Or(1)].push_back(
            {row.Or(0), StackOfFrames(tables_, 0, frames), payload->is_running});
      },
      "WHERE jsonText LIKE '{\"Python %'");
  for (ByThread* stacks : {&samples_, &of_calls_}) {
    for (auto& [thread, moments] : *stacks) std::ranges::stable_sort(moments, {}, &Moment::time);
  }
}

uint32_t PythonStacks::OfCall(int64_t thread, int64_t start, int64_t end, uint32_t native) {
  return Joined(of_calls_, thread, {start, end}, native);
}

uint32_t PythonStacks::OfSample(int64_t thread, int64_t time, uint32_t native) {
  constexpr int64_t kOldestNs = 10'000'000;
  return Joined(samples_, thread, {std::max(time, INT64_MIN + kOldestNs) - kOldestNs, time},
                native);
}

uint32_t PythonStacks::Joined(const ByThread& stacks, int64_t thread, timeline::Window during,
                              uint32_t native) {
  const auto own = stacks.find(thread);
  if (own == stacks.end()) return native;
  const auto after = std::ranges::upper_bound(own->second, during.end_ns, {}, &Moment::time);
  if (after == own->second.begin() || after[-1].time < during.begin_ns) return native;
  const auto [entry, is_new] = joined_.try_emplace(uint64_t{after[-1].stack} << 32 | native);
  if (!is_new) return entry->second;
  std::vector<StackFrame> frames;
  for (; native != 0; native = tables_.Stacks()[native].parent) {
    const StackFrame& frame = tables_.Stacks()[native];
    const std::string& name = tables_.Names()[frame.name];
    if (name.starts_with("_PyEval_EvalFrame")) break;
    if (!name.starts_with("[python") && !name.starts_with("[libpython")) frames.push_back(frame);
  }
  return entry->second = StackOfFrames(tables_, after[-1].stack, frames);
}

}  // namespace ridge::nsys
