#include "base/json_writer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

namespace ridge {
namespace {

// An output stream as RapidJSON wants it.
struct Output {
  using Ch = char;
  void Put(char c) { text += c; }
  void Flush() {}

  std::string text;
};

std::string ValidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    rapidjson::MemoryStream stream(text.data(), text.size());
    unsigned code_point = 0;
    const bool is_valid = rapidjson::UTF8<>::Decode(stream, &code_point);
    valid += is_valid ? text.substr(0, stream.Tell()) : "\xEF\xBF\xBD";
    text.remove_prefix(is_valid ? stream.Tell() : 1);
  }
  return valid;
}

std::string Indented(const std::string& json) {
  Output output;
  rapidjson::PrettyWriter<Output> writer(output);
  writer.SetIndent(' ', 2);
  rapidjson::StringStream input(json.c_str());
  rapidjson::Reader().Parse<rapidjson::kParseFullPrecisionFlag>(input, writer);
  return std::move(output.text);
}

}  // namespace

struct JsonWriter::State {
  bool indent = false;
  Output output;
  rapidjson::Writer<Output> writer{output};
};

JsonWriter::JsonWriter(bool indent) : state_(std::make_unique<State>()) { state_->indent = indent; }
JsonWriter::~JsonWriter() = default;

void JsonWriter::StartObject() { state_->writer.StartObject(); }
void JsonWriter::EndObject() { state_->writer.EndObject(); }
void JsonWriter::StartArray() { state_->writer.StartArray(); }
void JsonWriter::EndArray() { state_->writer.EndArray(); }

// The writer is asked only for the separator, as it would copy the text byte by byte.
void JsonWriter::Verbatim(std::string_view json) {
  state_->writer.RawValue("", 0, rapidjson::kStringType);
  state_->output.text += json;
}

void JsonWriter::Value(std::string_view text) {
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    Verbatim("\"");
    state_->output.text.append(text) += '"';
    return;
  }
  const std::string valid = ValidUtf8(text);
  state_->writer.String(valid.data(), static_cast<rapidjson::SizeType>(valid.size()));
}

void JsonWriter::Value(double number) {
  if (!std::isfinite(number)) return Verbatim("null");
  // The shortest form of 1000000 is 1e+06, which readers would not take for a whole number.
  constexpr double kLargestExactInteger = 0x1p53;
  std::array<char, 32> digits;
  char* const end = digits.data() + digits.size();
  const bool is_whole = std::abs(number) <= kLargestExactInteger && number == std::floor(number);
  const auto result = is_whole ? std::to_chars(digits.data(), end, static_cast<int64_t>(number))
                               : std::to_chars(digits.data(), end, number);
  Verbatim({digits.data(), result.ptr});
}

std::string JsonWriter::Take() {
  std::string& text = state_->output.text;
  return (state_->indent ? Indented(text) : std::move(text)) + '\n';
}

}  // namespace ridge
