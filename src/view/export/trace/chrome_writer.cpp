#include <array>
#include <charconv>
#include <vector>

#include "base/format.hpp"
#include "base/json_writer.hpp"
#include "view/export/trace/trace_writer.hpp"

// The file keeps to what Tracy's importer reads: ids are unsigned numbers, every counter value is a
// number, and slices of a thread nest.
namespace ridge {
namespace {

std::string ToJson(const auto& value) {
  JsonWriter json;
  json.Value(value);
  std::string text = json.Take();
  text.pop_back();
  return text;
}

void AppendInteger(std::string& out, uint64_t number, int base = 10) {
  std::array<char, 20> digits;
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), number, base).ptr;
  out.append(digits.data(), end - digits.data());
}

void AppendMicroseconds(std::string& out, int64_t ns) {
  AppendInteger(out, ns / 1000);
  const auto digit = [ns](int worth) { return static_cast<char>('0' + ns / worth % 10); };
  const std::array decimals{'.', digit(100), digit(10), digit(1)};
  out.append(decimals.data(), decimals.size());
  // Tracy multiplies by 1000 and truncates. One nanosecond too few would make it swap the ends of
  // slices that touch, so such a number gets a hundredth of a nanosecond more.
  if (static_cast<int64_t>(static_cast<double>(ns) / 1000 * 1000) < ns) out += "01";
}

class ChromeWriter : public TraceWriter {
 public:
  explicit ChromeWriter(std::string& out) : out_(out) {
    out_ += R"({"displayTimeUnit":"ns","traceEvents":[)";
  }

  void AddProcess(uint32_t pid, const std::string& name) override {
    WriteMetadata(Format(R"("pid":{},"tid":0)", pid), "process_name", "name", ToJson(name));
  }

  void AddTrack(const ViewerTrack& track) override {
    if (track.kind == ViewerTrack::kCounter) {
      // Tracy tells plots apart by this key alone, and knows sizes by its ending.
      const std::string key =
          Format("{} {}{}{}", track.pid, track.name, track.unit.empty() ? "" : "_", track.unit);
      track_fields_.push_back(
          Format(R"("pid":{},"name":{},"args":{{{}:)", track.pid, ToJson(track.name), ToJson(key)));
      return;
    }
    const std::string& fields =
        track_fields_.emplace_back(Format(R"("pid":{},"tid":{})", track.pid, track.tid));
    WriteMetadata(fields, "thread_name", "name", ToJson(track.name));
    WriteMetadata(fields, "thread_sort_index", "sort_index", ToJson(track.position));
  }

  void Encode(const Arguments& arguments, std::string& encoded) override {
    for (const auto& [name, value] : arguments) {
      encoded += ',';
      encoded += ToJson(name);
      encoded += ':';
      encoded += std::visit([](const auto& each) { return ToJson(each); }, value);
    }
  }

  void AddEvent(const ViewerTrack& track, const ViewerEvent& event) override {
    Start(event.is_slice ? R"({"ph":"X","ts":)" : R"({"ph":"i","ts":)");
    AppendMicroseconds(out_, event.begin_ns);
    if (event.is_slice) AppendMicroseconds(out_ += R"(,"dur":)", event.duration_ns);
    (out_ += ',') += track_fields_[track.number];
    out_ += MemberOf("cat", categories_, event.category);
    out_ += MemberOf("name", names_, event.name);
    if (event.flow != 0) {
      AppendInteger(out_ += R"(,"bind_id":"0x)", event.flow, 16);
      out_ += '"';
      if (event.flows_in) out_ += R"(,"flow_in":true)";
      if (event.flows_out) out_ += R"(,"flow_out":true)";
    }
    if (!event.arguments.empty()) (out_ += R"(,"args":{)").append(event.arguments.substr(1)) += '}';
    out_ += '}';
  }

  void AddReading(const ViewerTrack& counter, int64_t time_ns, double value) override {
    Start(R"({"ph":"C","ts":)");
    AppendMicroseconds(out_, time_ns);
    (out_ += ',').append(track_fields_[counter.number]).append(ToJson(value)) += "}}";
  }

  void Finish() override { out_ += "\n]}\n"; }

 private:
  static const std::string& MemberOf(std::string_view key, std::vector<std::string>& known,
                                     const NumberedText& value) {
    if (value.number >= known.size()) known.resize(value.number + size_t{1});
    std::string& member = known[value.number];
    if (member.empty()) member = Format(R"(,"{}":{})", key, ToJson(value.text));
    return member;
  }

  void Start(std::string_view opening) {
    if (has_events_) out_ += ',';
    has_events_ = true;
    (out_ += '\n') += opening;
  }

  void WriteMetadata(std::string_view owner, std::string_view name, std::string_view key,
                     std::string_view value) {
    Start(Format(R"({{"ph":"M",{},"name":"{}","args":{{"{}":{}}}}})", owner, name, key, value));
  }

  std::string& out_;
  bool has_events_ = false;
  std::vector<std::string> track_fields_;
  std::vector<std::string> categories_;
  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<TraceWriter> MakeChromeWriter(std::string& out) {
  return std::make_unique<ChromeWriter>(out);
}

}  // namespace ridge
