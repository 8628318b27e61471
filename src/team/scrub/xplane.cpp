// XLA's profiles.
#include <set>

#include "import/xla/xplane_file.hpp"
#include "store/workload/harmless.hpp"
#include "team/scrub/message.hpp"
#include "team/scrub/output_file.hpp"

namespace ridge::team {
namespace {

using namespace xplane;

class PlaneCopy {
 public:
  PlaneCopy(std::string_view message, const Copying& copying)
      : message_(message), plane_(message), copying_(copying) {}

  // The names of stats come last, as they also hold the texts that stats refer to.
  std::string Rewrite() {
    const std::string events =
        RewriteMessage(message_, [&](uint32_t number, std::string_view bytes) {
          if (number == plane::kName)
            return Rewritten(WithoutHosts(std::string(bytes), copying_.hosts));
          if (number == plane::kLines) return Rewritten(Line(bytes));
          if (number == plane::kStats) return IfHarmless(bytes);
          // A plane without lines has only such things as HLO modules, with their source files.
          if (number == plane::kEventMetadata && !plane_.lines.empty())
            return Rewritten(Kind(bytes));
          return Rewritten(std::nullopt);
        });
    std::string result = events;
    protozero::pbf_writer writer(result);
    for (const uint64_t id : used_) {
      const auto name = plane_.stat_names.find(id);
      if (name == plane_.stat_names.end()) continue;
      protozero::pbf_writer pair(writer, plane::kStatMetadata);
      pair.add_uint64(entry::kKey, id);
      protozero::pbf_writer value(pair, entry::kValue);
      value.add_uint64(metadata::kId, id);
      value.add_string(metadata::kName, std::string(name->second));
    }
    return result;
  }

 private:
  Rewritten IfHarmless(std::string_view message) {
    const Stat one = plane_.StatOf(message);
    const bool is_of_gpu = one.name == "device_vendor" || one.name == "gpu_device_name";
    if (one.text.empty() || one.name.starts_with("command_line") ||
        !(is_of_gpu || IsHarmlessEventArgument(one.name, one.text))) {
      // Its name alone tells an allocation on a stream from a kernel.
      if (!one.name.ends_with("_details")) return std::nullopt;
      used_.insert(one.name_id);
      return RewriteMessage(message, [](uint32_t, std::string_view) { return Rewritten(); });
    }
    used_.insert({one.name_id, one.text_id.value_or(one.name_id)});
    return std::string(message);
  }

  std::string Line(std::string_view message) {
    return RewriteMessage(message, [&](uint32_t number, std::string_view bytes) -> Rewritten {
      if (number == line::kName || number == line::kDisplayName)
        return HarmlessThreadName(bytes.substr(0, bytes.rfind('/')), copying_.hosts);
      if (number != line::kEvents) return std::nullopt;
      return RewriteMessage(bytes, [&](uint32_t inner, std::string_view stat) {
        return inner == event::kStats ? IfHarmless(stat) : std::nullopt;
      });
    });
  }

  std::string Kind(std::string_view pair) {
    return RewriteMessage(pair, [&](uint32_t, std::string_view value) -> Rewritten {
      return RewriteMessage(value, [&](uint32_t number, std::string_view bytes) -> Rewritten {
        if (number == metadata::kName || number == metadata::kDisplayName)
          return std::string(bytes);
        return number == metadata::kStats ? IfHarmless(bytes) : std::nullopt;
      });
    });
  }

  std::string_view message_;
  const Plane plane_;
  const Copying& copying_;
  std::set<uint64_t> used_;
};

}  // namespace

bool CopyXPlane(const Copying& copying) {
  OutputFile output(copying);
  const bool is_whole =
      ReadFields(copying.file, kPlaneBytes, [&](uint32_t number, std::string_view bytes) {
        if (number > space::kWarnings || number == 0) return;
        std::string field;
        protozero::pbf_writer(field).add_bytes(
            number, number == space::kPlanes ? PlaneCopy(bytes, copying).Rewrite()
                                             : WithoutHosts(std::string(bytes), copying.hosts));
        output.Write(field);
      });
  if (!is_whole) output.Write("\n");  // The start of a plane.
  output.Finish();
  return true;
}

}  // namespace ridge::team
