#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "base/error.hpp"
#include "record/chunk_file.hpp"
#include "record/codec.hpp"

namespace ridge::native {

// Decodes the sound chunks of a file into one message. Throws Error.
template <typename Message>
record::FileEnd ReadMessageFile(const std::filesystem::path& path, Message& message,
                                const std::function<void()>& after_each_chunk = {}) {
  return record::ReadChunks(path, [&](std::string_view chunk) {
    try {
      record::DecodeInto(chunk, message);
    } catch (const Error& error) {
      throw Error("{} is corrupt: {}", path.string(), error.what());
    }
    if (after_each_chunk) after_each_chunk();
  });
}

}  // namespace ridge::native
