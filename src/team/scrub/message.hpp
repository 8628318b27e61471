#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

namespace ridge::team {

// A field's new bytes, or nothing to leave it out.
using Rewritten = std::optional<std::string>;

// A Protocol Buffers message with each text or message in it as `rewrite(number, bytes)` gives it.
// Numbers, and what is given back unchanged, keep their bytes. Throws protozero::exception.
std::string RewriteMessage(std::string_view message, auto rewrite) {
  std::string result;
  protozero::pbf_reader field(message.data(), message.size());
  for (const char* first = message.data(); field.next(); first = field.data().data()) {
    if (field.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
      const uint32_t number = field.tag();
      const protozero::data_view view = field.get_view();
      const std::string_view bytes(view.data(), view.size());
      if (const Rewritten rewritten = rewrite(number, bytes); rewritten != bytes) {
        if (rewritten) protozero::pbf_writer(result).add_bytes(number, *rewritten);
        continue;
      }
    } else {
      field.skip();
    }
    result.append(first, field.data().data());
  }
  return result;
}

}  // namespace ridge::team
