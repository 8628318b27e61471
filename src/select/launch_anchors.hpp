#pragma once

#include <span>
#include <vector>

#include "select/launch_classifier.hpp"

namespace ridge {

// The classes that the anchors among these launches of a family form.
std::vector<LaunchClass> ClassesOfAnchors(std::span<const LaunchEvidence> launches);

}  // namespace ridge
