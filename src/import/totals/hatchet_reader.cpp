#include "import/totals/hatchet_reader.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include <rapidjson/reader.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/csv/csv_header.hpp"
#include "import/input_file.hpp"
#include "import/totals/totals_builder.hpp"

namespace ridge {
namespace {

namespace fs = std::filesystem;

// docs/totals.md states the same figures. A scope's name counts once for each stack that has it.
constexpr size_t kDeepest = 1024;
constexpr size_t kStackBytes = size_t{512} << 20;

int32_t IdOf(std::string_view text) {
  return static_cast<int32_t>(std::clamp<int64_t>(ParseInteger(text).value_or(0), 0, INT32_MAX));
}

// Its metrics leave out those of its children.
struct Node {
  size_t parent = 0;  // The root is its own.
  std::string_view name;
  double launches = 0;
  double total_ns = kUnknown;
  int32_t gpu_id = 0;
  std::optional<uint32_t> stack;  // That of its children.
};

// A RapidJSON handler for a list of the root node and the GPUs by API and number. It points into
// the text.
class Tree : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Tree> {
 public:
  explicit Tree(const fs::path& path) : path_(path) {}

  bool StartArray() {
    if (open_.empty()) return Open(Part::kFile);
    return Open(open_.back().part == Part::kNode && key_ == "children" ? Part::kChildren
                                                                       : Part::kOther);
  }
  bool StartObject() { return Open(open_.empty() ? Part::kOther : EnterObject()); }
  bool EndArray(size_t) {
    open_.pop_back();
    return true;
  }
  bool EndObject(size_t count) { return EndArray(count); }

  // Early versions wrote "Time (ns)" and "DeviceId".
  bool Key(const char* text, size_t length, bool) {
    key_ = ColumnKey({text, length});
    return true;
  }
  bool String(const char* text, size_t length, bool) {
    if (!open_.empty()) Take({text, length});
    return true;
  }

  Workload Finish() && {
    size_t set_aside = 0;
    for (const Node& node : nodes_) {
      if (node.launches == 0 || &node == nodes_.data()) continue;
      set_aside += !builder_.Add({.kernel = node.name,
                                  .launches = node.launches,
                                  .total_ns = node.total_ns,
                                  .gpu_id = node.gpu_id,
                                  .ranges = StackOf(node.parent)});
    }
    Workload& workload = builder_.GetWorkload();
    if (workload.dispatches.empty()) {
      throw Error(
          "{} is a profile by Proton with no kernel's time in it: no kernel ran in its session, or "
          "it counts cycles inside kernels",
          path_.string());
    }
    if (set_aside > 0) {
      workload.notes.push_back(
          {"malformed_rows", Format("{}: {} set aside for lacking a name or a sound count.",
                                    path_.filename().string(), Count(set_aside, "kernel"))});
    }
    return std::move(builder_).Finish("For those, run the program under ridge trace or profile");
  }

 private:
  enum class Part : uint8_t {
    kOther,
    kFile,
    kNode,
    kChildren,
    kFrame,
    kMetrics,
    kApis,
    kGpus,
    kGpu
  };
  struct Level {
    Part part;
    size_t node;
  };

  bool Open(Part part) {
    if (open_.size() > 2 * kDeepest + 2)
      throw Error("{} is nested deeper than the limit of {} scopes", path_.string(), kDeepest);
    const size_t outer = open_.empty() ? 0 : open_.back().node;
    open_.push_back({part, part == Part::kNode ? nodes_.size() : outer});
    if (part == Part::kNode) nodes_.push_back({outer});
    return true;
  }

  Part EnterObject() {
    constexpr size_t kMostGpus = 1024;
    std::vector<Device>& devices = builder_.GetWorkload().devices;
    switch (open_.back().part) {
      case Part::kFile:
        return nodes_.empty() ? Part::kNode : Part::kApis;
      case Part::kChildren:
        return Part::kNode;
      case Part::kNode:
        return key_ == "frame" ? Part::kFrame : key_ == "metrics" ? Part::kMetrics : Part::kOther;
      case Part::kApis:
        api_ = key_ == "cuda" ? GpuApi::kCuda : key_ == "hip" ? GpuApi::kRocm : GpuApi::kUnknown;
        return Part::kGpus;
      case Part::kGpus:
        if (devices.size() == kMostGpus) return Part::kOther;
        devices.emplace_back(Device::Through(api_)).id = IdOf(key_);
        return Part::kGpu;
      default:
        return Part::kOther;
    }
  }

  void Take(std::string_view text) {
    const auto [part, node] = open_.back();
    if (part == Part::kFrame && key_ == "name") nodes_[node].name = text;
    if (part == Part::kGpu) Describe(builder_.GetWorkload().devices.back(), text);
    if (part != Part::kMetrics) return;
    if (key_ == "count") nodes_[node].launches = ParseNumber(text).value_or(kUnknown);
    if (key_ == "timens") nodes_[node].total_ns = ParseNumber(text).value_or(kUnknown);
    if (key_ == "deviceid") nodes_[node].gpu_id = IdOf(text);
  }

  void Describe(Device& device, std::string_view text) const {
    if (key_ == "arch")
      device.arch =
          Format("{}{}", api_ == GpuApi::kCuda ? "sm_" : "", text.substr(0, text.find(':')));
    const double value = ParseNumber(text).value_or(0);
    if (value <= 0) return;
    if (key_ == "numsms") device.SetFact("cu_per_gpu", value);
    if (key_ == "clockrate") device.SetFact("max_sclk", value / 1000);
    if (key_ == "memoryclockrate") device.SetFact("max_mclk", value / 1000);
  }

  uint32_t StackOf(size_t scope) {
    if (scope == 0) return 0;
    if (const std::optional<uint32_t> known = nodes_[scope].stack) return *known;
    auto& stacks = builder_.GetWorkload().range_stacks;
    std::vector<std::string>& names = stacks.emplace_back();
    for (size_t outer = scope; outer != 0; outer = nodes_[outer].parent)
      stack_bytes_ += sizeof(std::string) + names.emplace_back(nodes_[outer].name).size();
    if (stack_bytes_ > kStackBytes) {
      throw Error("{} has more than the limit of {} MiB of stacks of scopes", path_.string(),
                  kStackBytes >> 20);
    }
    std::ranges::reverse(names);
    return nodes_[scope].stack.emplace(stacks.size() - 1);
  }

  const fs::path& path_;
  TotalsBuilder builder_;
  std::vector<Node> nodes_;
  std::vector<Level> open_;
  std::string key_;
  GpuApi api_ = GpuApi::kUnknown;
  size_t stack_bytes_ = 0;
};

std::string WholeText(const fs::path& path) {
  constexpr size_t kBlockBytes = size_t{64} << 10;
  InputFile file(path);
  CheckTotalsSize(path, CheckedFileSize(path));
  std::string text;
  for (size_t count = kBlockBytes; count == kBlockBytes;) {
    CheckTotalsSize(path, text.size());
    const size_t size = text.size();
    text.resize(size + kBlockBytes);
    count = file.Read(text.data() + size, kBlockBytes);
    text.resize(size + count);
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return text;
}

}  // namespace

// Keys are sorted, so the first frame comes after the whole way down to a leaf.
bool IsHatchet(const fs::path& path) {
  static const RE2 kStart(R"(^(?:\xEF\xBB\xBF)?\s*\[\s*\{\s*"(?:children|frame|metrics)\x22\s*:)",
                          RE2::Latin1);
  static const RE2 kFrame(R"("frame"\s*:\s*\{)", RE2::Latin1);
  constexpr size_t kMostBeforeFrame = size_t{16} << 20;
  const std::string head = ReadFirstBytes(path, 4096);
  return RE2::PartialMatch(head, kStart) &&
         (RE2::PartialMatch(head, kFrame) ||
          RE2::PartialMatch(ReadFirstBytes(path, kMostBeforeFrame), kFrame));
}

Workload ReadHatchet(const fs::path& path) {
  std::string text = WholeText(path);
  constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseNanAndInfFlag |
                              rapidjson::kParseNumbersAsStringsFlag;
  rapidjson::InsituStringStream stream(text.data());
  Tree tree(path);
  if (const auto result = rapidjson::Reader().Parse<kFlags>(stream, tree); result.IsError()) {
    throw Error("{} breaks off or stops being JSON at byte {}; copy or record it again",
                path.string(), result.Offset());
  }
  return std::move(tree).Finish();
}

}  // namespace ridge
