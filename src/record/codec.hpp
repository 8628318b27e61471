#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "base/error.hpp"
#include "record/fields.hpp"

// Writes and reads, as Protocol Buffers messages, the structs that list their fields (fields.hpp).
namespace ridge::record {

class FieldWriter {
 public:
  explicit FieldWriter(protozero::pbf_writer& out) : out_(out) {}

  template <typename T>
  void operator()(uint32_t number, const T& value) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      if (value != T{}) out_.add_uint64(number, static_cast<uint64_t>(value));
    } else if constexpr (std::is_same_v<T, double>) {
      out_.add_double(number, value);
    } else if constexpr (std::is_same_v<T, std::string>) {
      out_.add_string(number, value);
    } else {
      std::string bytes;
      protozero::pbf_writer nested(bytes);
      Fields(value, FieldWriter(nested));
      out_.add_message(number, bytes);
    }
  }

  template <typename T>
  void operator()(uint32_t number, const std::optional<T>& value) const {
    if (value) (*this)(number, *value);
  }

  template <typename T>
  void operator()(uint32_t number, const std::vector<T>& values) const {
    if constexpr (std::is_integral_v<T>) {
      out_.add_packed_uint64(number, values.begin(), values.end());
    } else if constexpr (std::is_same_v<T, double>) {
      out_.add_packed_double(number, values.begin(), values.end());
    } else {
      for (const T& value : values) (*this)(number, value);
    }
  }

 private:
  protozero::pbf_writer& out_;
};

// Reads the field that `in` stands at into the member that has its number.
class FieldReader {
 public:
  template <typename Message>
  static void ReadMessage(protozero::pbf_reader in, Message& message) {
    while (in.next()) {
      bool known = false;
      Fields(message, FieldReader(in, known));
      if (!known) in.skip();
    }
  }

  template <typename T>
  void operator()(uint32_t number, T& value) const {
    if (number != number_) return;
    known_ = true;
    Read(value);
  }

 private:
  using Wire = protozero::pbf_wire_type;

  FieldReader(protozero::pbf_reader& in, bool& known) : in_(in), known_(known), number_(in.tag()) {}

  [[nodiscard]] protozero::pbf_reader& As(Wire wire) const {
    if (in_.wire_type() != wire) throw Error("field {} of a record has the wrong type", number_);
    return in_;
  }

  template <typename T>
  void Read(T& value) const {
    if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
      value = static_cast<T>(As(Wire::varint).get_uint64());
    } else if constexpr (std::is_same_v<T, double>) {
      value = As(Wire::fixed64).get_double();
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = As(Wire::length_delimited).get_string();
    } else {
      ReadMessage(As(Wire::length_delimited).get_message(), value);
    }
  }

  template <typename T>
  void Read(std::optional<T>& value) const {
    Read(value.emplace());
  }

  template <typename T>
  void Read(std::vector<T>& values) const {
    if constexpr (std::is_integral_v<T>) {
      for (const uint64_t value : As(Wire::length_delimited).get_packed_uint64()) {
        values.push_back(static_cast<T>(value));
      }
    } else if constexpr (std::is_same_v<T, double>) {
      const auto packed = As(Wire::length_delimited).get_packed_double();
      values.insert(values.end(), packed.begin(), packed.end());
    } else {
      Read(values.emplace_back());
    }
  }

  protozero::pbf_reader& in_;
  bool& known_;
  uint32_t number_;
};

template <typename Message>
std::string Encode(const Message& message) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  Fields(message, FieldWriter(out));
  return bytes;
}

// Lists are appended to and other fields replaced, so a message may come in pieces. Throws Error.
template <typename Message>
void DecodeInto(std::string_view bytes, Message& message) {
  try {
    FieldReader::ReadMessage(protozero::pbf_reader(bytes.data(), bytes.size()), message);
  } catch (const protozero::exception& error) {
    throw Error("a record is malformed ({})", error.what());
  }
}

template <typename Message>
Message Decode(std::string_view bytes) {
  Message message;
  DecodeInto(bytes, message);
  return message;
}

}  // namespace ridge::record
