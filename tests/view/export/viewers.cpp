#include "view/export/viewers.hpp"

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "support/paths.hpp"
#include "support/run_ridge.hpp"

namespace ridge::test {
namespace {

namespace fs = std::filesystem;

// A message, or a field of one, as protoc prints it.
struct Node {
  std::string_view key;
  std::string_view value;
  std::vector<Node> children;

  const Node& operator[](std::string_view wanted) const {
    static const Node kAbsent;
    const auto found = std::ranges::find(children, wanted, &Node::key);
    return found == children.end() ? kAbsent : *found;
  }
  [[nodiscard]] bool Exists() const { return !key.empty(); }
  [[nodiscard]] std::string Text() const {
    return std::string(value.starts_with('"') ? value.substr(1, value.size() - 2) : value);
  }
};

Node ParseText(std::string_view text) {
  std::vector<Node> open(1);
  for (std::string_view line : Split(text, '\n')) {
    if ((line = Trim(line)).empty()) continue;
    if (std::isdigit(line[0])) ADD_FAILURE() << "a field that the schema lacks: " << line;
    if (line == "}") {
      open[open.size() - 2].children.push_back(std::move(open.back()));
      open.pop_back();
    } else if (line.ends_with('{')) {
      open.push_back({line.substr(0, line.size() - 2)});
    } else {
      const size_t colon = line.find(':');
      open.back().children.push_back({line.substr(0, colon), line.substr(colon + 2)});
    }
  }
  return std::move(open[0]);
}

// Pairs begins and ends on each track, in the order in which they come.
class Pairing {
 public:
  void Name(const std::string& id, const std::string& name) {
    const int count = ++name_counts_[name];
    EXPECT_TRUE(names_.emplace(id, count == 1 ? name : Format("{}#{}", name, count)).second) << id;
  }
  [[nodiscard]] const std::string& NameOf(const std::string& id) const { return names_.at(id); }

  void Begin(Shown slice) {
    std::vector<size_t>& open = open_[slice.track];
    slice.depth = open.size();
    open.push_back(view.slices.size());
    view.slices.push_back(std::move(slice));
  }

  void End(const std::string& track, int64_t time_ns) {
    std::vector<size_t>& open = open_[track];
    ASSERT_FALSE(open.empty()) << "an end with no begin on " << track;
    view.slices[open.back()].end_ns = time_ns;
    open.pop_back();
  }

  View Finish() {
    for (const auto& [track, open] : open_) EXPECT_TRUE(open.empty()) << "no end on " << track;
    return std::move(view);
  }

  View view;

 private:
  std::map<std::string, std::string> names_;
  std::map<std::string, int> name_counts_;
  std::map<std::string, std::vector<size_t>> open_;
};

class PerfettoViewer {
 public:
  View Read(const Node& trace) {
    EXPECT_EQ(trace["packet"]["sequence_flags"].value, "1") << "interning needs a cleared state";
    for (const Node& packet : trace.children) {
      EXPECT_EQ(packet["trusted_packet_sequence_id"].value, "1");
      for (const Node& entry : packet["interned_data"].children) {
        const Node& text = entry["name"].Exists() ? entry["name"] : entry["str"];
        EXPECT_TRUE(interned_[entry.key].emplace(entry["iid"].value, text.Text()).second);
      }
      if (packet["track_descriptor"].Exists()) Describe(packet["track_descriptor"]);
      if (packet["track_event"].Exists()) Add(packet);
    }
    return pairing_.Finish();
  }

 private:
  void Describe(const Node& track) {
    if (const Node& process = track["process"]; process.Exists()) {
      pairing_.view.processes.push_back(process["pid"].Text() + " " +
                                        process["process_name"].Text());
    }
    if (track["parent_uuid"].Exists()) {
      EXPECT_NO_THROW((void)pairing_.NameOf(track["parent_uuid"].Text()));
    }
    is_counter_[track["uuid"].value] = track["counter"].Exists();
    pairing_.Name(track["uuid"].Text(),
                  track["name"].Text() + track["thread"]["thread_name"].Text());
  }

  void Add(const Node& packet) {
    const Node& event = packet["track_event"];
    const std::string_view type = event["type"].value;
    const std::string& track = pairing_.NameOf(event["track_uuid"].Text());
    const int64_t time_ns = std::stoll(packet["timestamp"].Text());
    EXPECT_LE(std::exchange(latest_[track], time_ns), time_ns) << "out of order on " << track;
    EXPECT_EQ(is_counter_[event["track_uuid"].value], type == "TYPE_COUNTER");
    if (type == "TYPE_SLICE_END") return pairing_.End(track, time_ns);
    if (type == "TYPE_COUNTER") {
      return pairing_.view.readings.push_back(
          Format("{}|{}|{}", track, time_ns, event["double_counter_value"].value));
    }
    EXPECT_EQ(packet["sequence_flags"].value, "2");
    Shown shown{.track = track,
                .category = interned_["event_categories"].at(event["category_iids"].value),
                .name = interned_["event_names"].at(event["name_iid"].value),
                .begin_ns = time_ns,
                .end_ns = time_ns,
                .flow = event["flow_ids"].Text()};
    for (const Node& field : event.children) {
      if (field.key != "debug_annotations") continue;
      const Node& value = field.children.at(1);
      shown.arguments[interned_["debug_annotation_names"].at(field["name_iid"].value)] =
          value.key == "string_value_iid"
              ? interned_["debug_annotation_string_values"].at(value.value)
              : value.Text();
    }
    if (type == "TYPE_INSTANT") return pairing_.view.instants.push_back(shown);
    pairing_.Begin(std::move(shown));
  }

  Pairing pairing_;
  std::map<std::string_view, std::map<std::string_view, std::string>> interned_;
  std::map<std::string_view, bool> is_counter_;
  std::map<std::string, int64_t> latest_;
};

int64_t Truncated(const nlohmann::json& microseconds) {
  return static_cast<int64_t>(microseconds.get<double>() * 1000.);
}

std::string ThreadOf(const nlohmann::json& event) {
  return Format("{} {}", event.at("pid").get<uint32_t>(), event.at("tid").get<uint32_t>());
}

Shown ShownOf(const nlohmann::json& event, const std::string& track) {
  Shown shown{track, event.at("cat"), event.at("name"), Truncated(event.at("ts"))};
  shown.end_ns = shown.begin_ns + (event.at("ph") == "X" ? Truncated(event.at("dur")) : 0);
  shown.flow = event.value("bind_id", "");
  const nlohmann::json arguments = event.value("args", nlohmann::json::object());
  for (const auto& argument : arguments.items()) {
    const nlohmann::json& value = argument.value();
    shown.arguments[argument.key()] = value.is_string() ? value.get<std::string>() : value.dump();
  }
  return shown;
}

}  // namespace

std::string Shown::Line() const {
  return Format("{}|{}{}|{}-{}", track, std::string(depth, '>'), name, begin_ns, end_ns);
}

std::vector<std::string> View::Lines() const {
  std::vector<std::string> lines(slices.size());
  std::ranges::transform(slices, lines.begin(), &Shown::Line);
  return lines;
}

const Shown& View::Slice(std::string_view name) const {
  const auto found = std::ranges::find(slices, name, &Shown::name);
  if (found == slices.end()) throw Error("no slice is named {}", name);
  return *found;
}

bool HasProtoc() { return RunProgram({"/bin/sh", "-c", "command -v protoc"}).status == 0; }

std::string Protoc(std::string_view mode, const fs::path& input) {
  const char* chosen = std::getenv("RIDGE_PERFETTO_PROTO");
  const fs::path schema = chosen ? chosen : SourcePath("tests/view/export/perfetto_subset.proto");
  const Outcome outcome =
      RunProgram({"/bin/sh", "-c", R"(protoc "--$0=perfetto.protos.Trace" -I "$1" "$2" < "$3")",
                  std::string(mode), schema.parent_path(), schema, input});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

View ViewInPerfetto(const fs::path& file) {
  const std::string text = Protoc("decode", file);
  return PerfettoViewer().Read(ParseText(text));
}

View ViewInTracy(const fs::path& file) {
  struct Edge {
    int64_t time_ns;
    bool is_end;
    Shown slice;
  };
  std::vector<Edge> edges;
  Pairing pairing;
  const nlohmann::json document = nlohmann::json::parse(std::ifstream(file));
  for (const nlohmann::json& event : document.at("traceEvents")) {
    const std::string phase = event.at("ph");
    const std::string name = event.at("name");
    if (phase == "M") {
      const std::string given = event.at("args").value("name", "");
      if (name == "thread_name") pairing.Name(ThreadOf(event), given);
      if (name == "process_name")
        pairing.view.processes.push_back(event["pid"].dump() + " " + given);
    } else if (phase == "C") {
      pairing.view.readings.push_back(Format("{}|{}|{}", name, Truncated(event.at("ts")),
                                             event.at("args").front().get<double>()));
    } else if (const Shown shown = ShownOf(event, pairing.NameOf(ThreadOf(event))); phase == "i") {
      pairing.view.instants.push_back(shown);
    } else {
      edges.push_back({shown.begin_ns, false, shown});
      edges.push_back({shown.end_ns, true, {shown.track}});
    }
  }
  std::vector<Edge*> sorted(edges.size());
  std::ranges::transform(edges, sorted.begin(), [](Edge& edge) { return &edge; });
  std::ranges::stable_sort(sorted, {}, &Edge::time_ns);
  for (Edge* edge : sorted) {
    edge->is_end ? pairing.End(edge->slice.track, edge->time_ns)
                 : pairing.Begin(std::move(edge->slice));
  }
  return pairing.Finish();
}

}  // namespace ridge::test
