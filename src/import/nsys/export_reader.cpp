#include "import/nsys/export_reader.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge::nsys {
namespace {

using timeline::Event;
using timeline::EventKind;
using timeline::TrackKind;

// Of ENUM_NSYS_EVENT_TYPE, which older exports lack. Those of NVTXT files are not read.
enum NvtxType : int64_t {
  kMark = 34,
  kPush = 35,
  kStart = 37,
  kThreadName = 39,
  kPushAndPop = 59,
  kStartAndEnd = 60,
  kNewDomain = 75,
};

class NvtxReader {
 public:
  NvtxReader(Session& session, bool finds_operators)
      : session_(session), trace_(session.Trace()), finds_operators_(finds_operators) {}

  void Read() {
    session_.Database().ForEachRowOf("NVTX_EVENTS",
                                     "start end eventType globalTid text textId domainId",
                                     [&](const SqlRow& row) { Add(row); });
  }

 private:
  enum : int { kBegin, kEnd, kType, kThread, kText, kTextId, kDomain };

  struct Domain {
    uint32_t detail = 0;
    bool is_mpi = false;  // Older versions have MPI's calls and ranks only in the form of NVTX.
  };

  void NameThread(int64_t thread, std::string_view name) {
    constexpr std::string_view kRank = "MPI Rank ";
    trace_.ThreadName(PidOf(thread), TidOf(thread)) = name;
    if (!name.starts_with(kRank)) return;
    const std::optional<int64_t> rank = ParseInteger(name.substr(kRank.size()));
    if (rank >= 0 && rank <= INT32_MAX)
      trace_.Process(PidOf(thread)).rank = static_cast<int32_t>(*rank);
  }

  std::string_view TextOf(const SqlRow& row) {
    const std::optional<int64_t> id = row.Integer(kTextId);
    if (!id) return row.Text(kText);
    const auto [entry, is_new] = registered_.try_emplace(*id);
    if (is_new) entry->second = session_.Builder().Name(session_.Text(id));
    return session_.Builder().GetTables().Names()[entry->second];
  }

  void Add(const SqlRow& row) {
    const int64_t type = row.Integer(kType).value_or(kPushAndPop);
    const int64_t thread = row.Or(kThread);
    const std::string_view text = TextOf(row);
    const std::pair domain(PidOf(thread), row.Or(kDomain));
    if (type == kThreadName) NameThread(thread, text);
    if (type == kNewDomain)
      domains_[domain] = {session_.Builder().Detail(Format("domain: {}", text)), text == "MPI"};

    // One that was started may end on any thread, and covers the launches of all.
    const bool is_of_process = type == kStart || type == kStartAndEnd;
    const bool is_range = is_of_process || type == kPush || type == kPushAndPop;
    if (!is_range && (type != kMark || text.empty())) return;
    Event event = trace_.Range(text.empty() ? "(unnamed range)" : text,
                               finds_operators_ && is_range && !is_of_process);
    event.track =
        is_of_process ? trace_.Track(PidOf(thread), TrackKind::kProcess) : session_.Thread(thread);
    if (const auto known = domains_.find(domain); known != domains_.end()) {
      event.detail = known->second.detail;
      if (known->second.is_mpi && type == kPushAndPop) event.kind = EventKind::kCall;
    }
    const std::optional<int64_t> begin_ns = session_.Time(row.Integer(kBegin));
    std::optional<int64_t> end_ns = session_.Time(row.Integer(kEnd));
    if (!is_range) {
      event.kind = EventKind::kMark;
      end_ns = begin_ns;
    } else if (!end_ns) {
      event.flags |= timeline::kUnfinished;
      end_ns = std::max(begin_ns, session_.EndOfRecording());
    }
    trace_.Add(event, begin_ns, end_ns);
  }

  Session& session_;
  DatabaseTrace& trace_;
  bool finds_operators_;
  std::unordered_map<int64_t, uint32_t> registered_;
  std::map<std::pair<int32_t, int64_t>, Domain> domains_;
};

}  // namespace

void ReadExport(const std::filesystem::path& path, std::string file_name, TraceBuilder& builder,
                int32_t rank) {
  DatabaseTrace trace(builder, std::move(file_name), rank);
  Session session(path, trace);
  PythonStacks python(session);
  ReadGpuEvents(session, python);
  // A call site that is made of operators would take the place of the one with Python's lines.
  NvtxReader(session, /*finds_operators=*/!python.HasCalls()).Read();
  ReadCpuEvents(session, python);
  if (LacksPythonStacks(session.Database())) {
    trace.AddNote("no_python_stacks",
                  "Python's stacks were recorded but not exported; add --include-json true to "
                  "nsys export");
  }
  session.Finish();
}

}  // namespace ridge::nsys
