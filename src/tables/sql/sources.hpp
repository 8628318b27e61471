#pragma once

#include <vector>

#include "tables/sql/recordings.hpp"
#include "tables/sql/source.hpp"

// The tables of `ridge query`. docs/query.md describes them. `recordings` must outlive them.
namespace ridge::sql {

// The report's relations, `dispatch_metrics`, and the next.
std::vector<Source> SourcesOf(Recordings& recordings);

// `events`, `contexts`, `steps` and `samples`.
std::vector<Source> TimelineSourcesOf(Recordings& recordings);

Depth DepthOf(const Touched& touched);

}  // namespace ridge::sql
