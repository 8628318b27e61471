#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

namespace ridge {

// For a file that is needed whole; one above `max_bytes` is refused.
std::string ReadSmallFile(const std::filesystem::path& path, size_t max_bytes = size_t{16} << 20);

// Creates or truncates.
void WriteFile(const std::filesystem::path& path, std::string_view contents);

// The same for a text that `make` gives piece by piece.
using TextSink = std::function<void(std::string_view)>;
void WriteFileInPieces(const std::filesystem::path& path,
                       const std::function<void(const TextSink&)>& make);

enum class IfExists { kRefuse, kReplace };

// Has `write` make a file or folder at a temporary path beside `target`, then moves it into place.
// A failure leaves nothing behind and an earlier `target` whole.
void Publish(const std::filesystem::path& target, IfExists if_exists,
             const std::function<void(const std::filesystem::path&)>& write);

// Throws Error if replacing `place` would leave the user's shell in a deleted folder.
void CheckNotCurrentFolder(const std::filesystem::path& place);

// Whether `path`, which need not exist, is `folder` or lies below it, following links.
bool IsInside(const std::filesystem::path& path, const std::filesystem::path& folder);

}  // namespace ridge
