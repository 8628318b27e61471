#pragma once

#include <filesystem>

#include "import/recording.hpp"
#include "import/traces/chrome_items.hpp"
#include "record/records.hpp"

// What a trace of torch.profiler says besides its events.
namespace ridge {

// Of an item of "deviceProperties".
record::Device TorchDeviceOf(const ChromeItem& item);

// The rank is mostly in the head, and the kernels come near the end.
JobClues TorchJobClues(const std::filesystem::path& path, Search search);

}  // namespace ridge
