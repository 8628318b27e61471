// The results in a .ncu-rep file. Field numbers are those of the definitions that Nsight Compute
// installs in extras/FileFormat.
#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "import/ncu/ncu_files.hpp"
#include "import/ncu/ncu_metrics.hpp"
#include "import/ncu/ncu_report_file.hpp"
#include "import/ncu/ncu_results.hpp"
#include "import/traces/perfetto_state.hpp"
#include "select/kernel_symbol.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using perfetto::ForEachField;
using perfetto::Take;
using protozero::pbf_reader;

constexpr uint32_t kResultThread = 1;
constexpr uint32_t kProcessId = 1;
constexpr uint32_t kTableString = 1;
namespace metric {
enum : uint8_t { kName = 1, kValue = 2, kInstance = 3 };
enum : uint8_t { kInstanceKey = 1, kInstanceValue = 2 };
enum : uint8_t { kText = 1, kFloat = 2, kDouble = 3, kUint32 = 4, kUint64 = 5 };
}  // namespace metric
namespace nvtx {
enum : uint8_t { kDomain = 1, kThread = 2, kStartedDomain = 3, kScope = 5 };
enum : uint8_t { kId = 1, kPushedDomain = 2, kRange = 3, kRegisteredText = 2, kRegistered = 3 };
enum : uint8_t { kPushedName = 1, kStartedName = 2 };  // The attributes follow the name.
enum : uint8_t { kMessage = 5, kMessageText = 2, kMessageHandle = 3 };
constexpr uint64_t kProcessScope = 1;
}  // namespace nvtx

void ForEach(std::string_view message, uint32_t number, auto visit) {
  ForEachField(message, [&](pbf_reader& field) {
    std::string_view bytes;
    if (!Take(field, number, bytes)) return false;
    visit(bytes);
    return true;
  });
}

template <typename Value = std::string_view>
Value Get(std::string_view message, uint32_t number, Value value = {}) {
  ForEachField(message, [&](pbf_reader& field) { return Take(field, number, value); });
  return value;
}

// Of a metric's value, whichever type it has. Nothing for a text.
std::optional<double> NumberOf(std::string_view value) {
  std::optional<double> number;
  ForEachField(value, [&](pbf_reader& field) {
    if (uint64_t whole = 0;
        Take(field, metric::kUint32, whole) || Take(field, metric::kUint64, whole)) {
      number = static_cast<double>(whole);
    } else if (field.tag() == metric::kFloat &&
               field.has_wire_type(protozero::pbf_wire_type::fixed32)) {
      number = field.get_float();
    } else {
      return Take(field, metric::kDouble, number);
    }
    return true;
  });
  return number;
}

double ProductOf(std::string_view sizes) {
  double product = sizes.empty() ? 0 : 1;
  for (const uint32_t axis : {1, 2, 3})
    product *= static_cast<double>(Get<uint64_t>(sizes, axis, 1));
  return product > 0 ? product : kUnknown;
}

// The value of the instance that has this text as its key; 0 if none has.
double InstanceOf(std::string_view instanced, std::string_view key) {
  double value = 0;
  ForEach(instanced, metric::kInstance, [&](std::string_view instance) {
    if (Get(Get(instance, metric::kInstanceKey), metric::kText) == key)
      value = NumberOf(Get(instance, metric::kInstanceValue)).value_or(kUnknown);
  });
  return value;
}

// Those that start and end come first: they mostly enclose those that are pushed.
std::vector<std::string> OpenRanges(std::string_view state, uint64_t thread_id) {
  std::map<uint64_t, std::string_view> registered;
  ForEach(state, nvtx::kDomain, [&](std::string_view domain) {
    ForEach(domain, nvtx::kRegistered, [&](std::string_view text) {
      registered[Get<uint64_t>(text, nvtx::kId)] = Get(text, nvtx::kRegisteredText);
    });
  });
  std::vector<std::string> names;
  const auto add_ranges = [&](std::string_view domain, uint32_t name_field) {
    ForEach(domain, nvtx::kRange, [&](std::string_view range) {
      const std::string_view message = Get(Get(range, name_field + 1), nvtx::kMessage);
      std::string_view name = Get(range, name_field);
      if (name.empty()) name = Get(message, nvtx::kMessageText);
      if (name.empty()) name = registered[Get<uint64_t>(message, nvtx::kMessageHandle)];
      if (!name.empty() && names.size() < limits::kNesting) names.emplace_back(name);
    });
  };
  ForEach(state, nvtx::kStartedDomain,
          [&](std::string_view domain) { add_ranges(domain, nvtx::kStartedName); });
  const bool is_any_thread = Get<uint64_t>(state, nvtx::kScope) == nvtx::kProcessScope;
  ForEach(state, nvtx::kThread, [&](std::string_view thread) {
    if (!is_any_thread && Get<uint64_t>(thread, nvtx::kId) != thread_id) return;
    ForEach(thread, nvtx::kPushedDomain,
            [&](std::string_view domain) { add_ranges(domain, nvtx::kPushedName); });
  });
  return names;
}

class ReportReader {
 public:
  explicit ReportReader(fs::path path) : path_(std::move(path)), results_(path_.string()) {}

  Workload Read(const ImportOptions& options) {
    // A name may be added to the table after the result that uses it, so names are read first.
    ncu::ReadReport(path_, {.block_header = [&](std::string_view header) { ReadNames(header); }});
    const bool is_whole = ncu::ReadReport(
        path_,
        {.block_header =
             [&](std::string_view header) {
               process_id_ = Get<uint64_t>(Get(header, ncu::block_header::kProcess), kProcessId);
             },
         .result = [&](ncu::Entry kind, std::string_view result) { ReadResult(kind, result); }});
    if (!is_whole && results_.All().empty()) {
      throw Error(
          "{} is a report of Nsight Compute that breaks off before its first result; copy or "
          "record it again",
          path_.string());
    }
    if (!is_whole) damage_.Add(Flaw::kCutOffFile);
    std::vector<Note> notes;
    damage_.Report(path_.filename().string(), notes);
    return results_.ToWorkload(path_.filename(), options, std::move(notes));
  }

 private:
  // Each block's table continues the one before.
  void ReadNames(std::string_view header) {
    ForEach(Get(header, ncu::block_header::kStrings), kTableString, [&](std::string_view name) {
      if (names_.size() == ncu::kMetricNames)
        throw Error("{} has more than the limit of {} names of metrics", path_.string(),
                    ncu::kMetricNames);
      names_.push_back(NcuMetricName(name, ""));
    });
  }

  void ReadResult(ncu::Entry kind, std::string_view message) {
    const ncu::ResultFields fields = ncu::FieldsOf(kind);
    const double block = ProductOf(Get(message, fields.block));
    NcuResult result;
    result.launch = {
        .kernel = NameOf(message, fields),
        .shape = {ProductOf(Get(message, fields.grid)) * block, block},
        .id = static_cast<int64_t>(results_.All().size()),
        .process_id = static_cast<int64_t>(process_id_),
        .stream = static_cast<int64_t>(Get<uint64_t>(message, fields.stream, UINT64_MAX))};
    result.is_kernel = kind == ncu::Entry::kKernel;
    result.ranges = OpenRanges(Get(message, fields.nvtx), Get<uint64_t>(message, kResultThread));
    ForEach(message, fields.metrics, [&](std::string_view one) { ReadMetric(one, result); });
    // Of a metric that several passes read, ncu shows the last value.
    std::ranges::reverse(result.metrics);
    if (const double gpu = result.Metric("device__attribute_device_index"); gpu <= INT32_MAX)
      result.launch.gpu_id = static_cast<int32_t>(gpu);
    result.metrics.shrink_to_fit();
    NcuResult& added = results_.Add(result.launch);
    added = std::move(result);
  }

  // The symbol gives the name that Ridge's own recordings have. ncu's is for those that it cannot.
  static std::string NameOf(std::string_view message, const ncu::ResultFields& fields) {
    const std::string_view symbol = Get(message, fields.symbol);
    const std::string_view readable = Get(message, fields.readable_name);
    if (!symbol.empty() && (readable.empty() || !KernelNameFromSymbol(symbol).starts_with("_Z")))
      return std::string(symbol);
    return std::string(readable.empty() ? fields.name : readable);
  }

  void ReadMetric(std::string_view message, NcuResult& result) {
    const auto index = Get<uint64_t>(message, metric::kName);
    if (index >= names_.size()) return damage_.Add(Flaw::kDanglingRecord);
    const std::string& name = names_[index];
    if (name.empty()) return;
    // A metric with instances has their total too, unless they are a series or cannot be added.
    const std::string_view value = Get(message, metric::kValue);
    if (const std::optional<double> number = NumberOf(value))
      results_.AddMetric(result, name, *number);
    if (name == "device__attribute_display_name") result.device_name = Get(value, metric::kText);
    // No section counts conversions between types of float, except by their opcode.
    if (name == "sass__thread_inst_executed_true_per_opcode" &&
        !Get(message, metric::kInstance).empty()) {
      results_.AddMetric(result, name + "_f2f", InstanceOf(message, "F2F"));
    }
  }

  fs::path path_;
  std::vector<std::string> names_;
  uint64_t process_id_ = 0;
  NcuResults results_;
  Damage damage_;
};

}  // namespace

std::optional<Recording> NcuReportRecording(const fs::path& path) {
  if (!ncu::IsReport(path)) return std::nullopt;
  return Recording{path,
                   [=](const ImportOptions& options) { return ReportReader(path).Read(options); }};
}

}  // namespace ridge
