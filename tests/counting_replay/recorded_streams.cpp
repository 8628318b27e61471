#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "base/statistics.hpp"
#include "counting_replay/streams.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"
#include "record/event_codec.hpp"
#include "select/launch_classifier.hpp"

namespace ridge::test {
namespace {

constexpr double kCountingAddsNs = 1400;

template <typename Message>
Message ReadMessage(const std::filesystem::path& file) {
  Message message;
  record::ReadChunks(file, [&](std::string_view chunk) { record::DecodeInto(chunk, message); });
  return message;
}

}  // namespace

RecordedProfile::RecordedProfile(const std::filesystem::path& workload)
    : plan(ReadMessage<record::Run>(workload / "rank-0/run-0/run.rec").plan),
      log(ReadMessage<record::ProcessLog>(workload / "rank-0/run-0/process-0.rec")) {
  std::ranges::sort(log.launches, {}, &record::Launch::sequence);
}

double RecordedProfile::InstructionsOf(const record::Launch& launch) const {
  for (const record::Reading& reading : launch.readings) {
    const std::vector<std::string>& counters = plan.passes[reading.pass].counters;
    const auto sentinel = std::ranges::find_if(counters, IsSentinel);
    if (sentinel != counters.end()) return reading.values[sentinel - counters.begin()];
  }
  return kNotRead;
}

Stream StreamOfProfile(const std::filesystem::path& workload) {
  const RecordedProfile profile(workload);
  std::map<std::pair<uint32_t, uint32_t>, std::vector<TrueLaunch>> donors;
  Stream stream{.name = workload.filename()};
  std::vector<double> gaps;
  int64_t last_start_ns = 0;
  for (const record::Launch& launch : profile.log.launches) {
    const std::string& symbol = profile.log.kernels[launch.kernel].symbol;
    const auto time_ns = static_cast<double>(launch.duration_ns);
    const TrueLaunch& known = stream.launches.emplace_back(TrueLaunch{
        .kernel = launch.kernel,
        .shape = launch.shape,
        .arguments = launch.arguments_hash,
        .buffers = launch.buffers_hash,
        .instructions = profile.InstructionsOf(launch),
        .duration_ns = launch.disturbed ? std::max(time_ns - kCountingAddsNs, 1000.0) : time_ns,
        .counted_ns = launch.disturbed ? time_ns : time_ns + kCountingAddsNs,
        .is_product = symbol.starts_with("nvjet") || symbol.find("gemm") != std::string::npos});
    if (known.instructions > 0 && time_ns > 0) donors[{known.kernel, known.shape}].push_back(known);
    gaps.push_back(static_cast<double>(launch.start_ns - last_start_ns));
    last_start_ns = launch.start_ns;
  }
  stream.host_ns = Median(gaps);
  for (TrueLaunch& launch : stream.launches) {
    const bool is_timed = launch.counted_ns > 0;  // One with patched code is not.
    const bool is_read = launch.instructions > 0;
    const std::vector<TrueLaunch>& near = donors[{launch.kernel, launch.shape}];
    const auto donor = std::ranges::min_element(near, {}, [&](const TrueLaunch& other) {
      return std::tuple(other.arguments != launch.arguments,
                        is_timed ? std::abs(other.counted_ns - launch.counted_ns)
                                 : std::abs(other.instructions - launch.instructions));
    });
    if (!is_read) launch.instructions = donor == near.end() ? 1000 : donor->instructions;
    if (!is_timed) {
      launch.duration_ns = donor == near.end() ? 1000 : donor->duration_ns;
      launch.counted_ns = launch.duration_ns + kCountingAddsNs;
    }
    launch.work = launch.instructions;
  }
  return stream;
}

Stream StreamOfTrace(const std::filesystem::path& workload) {
  std::vector<record::Event> kernels;
  record::ReadChunks(workload / "rank-0/run-0/events-0.rec", [&](std::string_view chunk) {
    for (const record::Event& event : record::DecodeEvents(chunk)) {
      if (event.kind == record::EventKind::kKernel) kernels.push_back(event);
    }
  });
  std::ranges::sort(kernels, record::ComesBefore);
  Stream stream{.name = workload.filename()};
  std::vector<double> gaps;
  for (size_t i = 0; i < kernels.size(); ++i) {
    const auto time_ns = static_cast<double>(kernels[i].duration_ns);
    stream.launches.push_back({.kernel = kernels[i].name,
                               .shape = kernels[i].detail,
                               .work = time_ns,
                               .duration_ns = time_ns,
                               .counted_ns = time_ns + kCountingAddsNs});
    if (i > 0) gaps.push_back(static_cast<double>(kernels[i].begin_ns - kernels[i - 1].begin_ns));
  }
  stream.host_ns = Median(gaps);
  return stream;
}

}  // namespace ridge::test
