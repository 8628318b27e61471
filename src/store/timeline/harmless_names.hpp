#pragma once

#include <span>
#include <string>

#include "record/trace.hpp"
#include "store/workload/harmless.hpp"

namespace ridge::timeline {

// A counter is named by what it counts, as an event is, and keeps all of that but the hosts.
inline std::string HarmlessNameOf(const record::Track& track, std::span<const std::string> hosts) {
  return track.kind >= record::TrackKind::kGpuCounter ? WithoutHosts(track.name, hosts)
                                                      : HarmlessThreadName(track.name, hosts);
}

}  // namespace ridge::timeline
