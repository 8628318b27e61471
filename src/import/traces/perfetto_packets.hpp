#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

namespace ridge::perfetto {

// Streams the packets of a trace file, those inside compressed ones included. Returns false if the
// file breaks off, or `visit` throws protozero::exception; what came before has been visited.
bool ReadPackets(const std::filesystem::path& path,
                 const std::function<void(std::string_view packet)>& visit);

}  // namespace ridge::perfetto
