#include "import/json_records.hpp"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include <rapidjson/reader.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "store/build/limits.hpp"
#include "store/workload/workload.hpp"

namespace ridge {
namespace {

// rocprofv3 writes NaN for a derived counter with nothing to divide by.
constexpr unsigned kFlags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseNanAndInfFlag |
                            rapidjson::kParseTrailingCommasFlag;

void CheckNesting(size_t depth, const std::string& file) {
  if (depth == limits::kNesting)
    throw Error("{} is nested deeper than the limit of {} levels", file, limits::kNesting);
}

// A file's bytes, as a RapidJSON stream. What is read between two calls of Release stays in the
// parser's or the collector's memory, and is limited.
class ByteSource {
 public:
  using Ch = char;

  explicit ByteSource(const std::filesystem::path& path) : file_(path), buffer_(size_t{64} << 10) {
    Refill();
    const std::string_view head(next_, end_);
    if (head.size() > 3 && head.starts_with("\xEF\xBB\xBF")) next_ += 3;
  }

  [[nodiscard]] char Peek() const { return *next_; }
  char Take() {
    const char taken = *next_++;
    if (next_ >= end_) [[unlikely]] {
      Refill();
    }
    return taken;
  }
  // The parser names these, but needs them only for error offsets and for parsing in place.
  static size_t Tell() { return 0; }
  static char* PutBegin() { return nullptr; }
  static void Put(char) {}
  static size_t PutEnd(char*) { return 0; }

  void Release() { held_bytes_ = 0; }
  [[nodiscard]] const std::string& Name() const { return file_.Path().native(); }
  [[nodiscard]] uint64_t Offset() const { return bytes_read_ - (end_ - next_); }

 private:
  // At the end, the next byte is 0.
  void Refill() {
    if (held_bytes_ > limits::kLineBytes) {
      throw Error("{} has a value or record longer than the limit of {} MiB", Name(),
                  limits::kLineBytes >> 20);
    }
    const size_t count = file_.Read(buffer_.data(), buffer_.size());
    held_bytes_ += count;
    bytes_read_ += count;
    next_ = buffer_.data();
    end_ = next_ + count;
    if (count == 0) buffer_[0] = 0;
  }

  InputFile file_;
  std::vector<char> buffer_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  size_t held_bytes_ = 0;
  uint64_t bytes_read_ = 0;
};

// A RapidJSON handler.
class RecordCollector : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, RecordCollector> {
 public:
  RecordCollector(ByteSource& source, const JsonVisitors& visitors)
      : source_(source), visitors_(visitors) {}

  bool Default() { return String("", 0, false); }
  bool Bool(bool value) { return value ? String("true", 4, false) : String("false", 5, false); }

  // A file that has been through pandas has ids such as 41.0.
  bool RawNumber(const char* text, size_t length, bool) {
    return String(text, std::string_view(text, length).ends_with(".0") ? length - 2 : length,
                  false);
  }

  bool String(const char* text, size_t length, bool) {
    if (!visit_) {
      const auto found = visitors_.texts.find(path_);
      if (found != visitors_.texts.end()) found->second({text, length});
      source_.Release();
      return true;
    }
    if (field_count_ == limits::kRecordValues) {
      throw Error("{} has a record with more than the limit of {} values", source_.Name(),
                  limits::kRecordValues);
    }
    if (field_count_ == fields_.size()) fields_.emplace_back();
    JsonField& field = fields_[field_count_++];
    // No field of interest has a long path, and a long key must not be copied for each value.
    constexpr size_t kLongestPath = 128;
    const size_t record_path = open_[record_depth_];
    field.path.assign(path_, std::min(record_path + (record_path > 0), path_.size()), kLongestPath);
    field.text.assign(text, length);
    return true;
  }

  bool Key(const char* name, size_t length, bool) {
    path_.resize(open_.back());
    if (!path_.empty()) path_ += '.';
    path_.append(name, length);
    return true;
  }

  bool StartArray() { return Open(); }
  bool EndArray(size_t) { return Close(); }

  bool StartObject() {
    if (const auto found = visit_ ? visitors_.records.end() : visitors_.records.find(path_);
        found != visitors_.records.end()) {
      visit_ = &found->second;
      record_depth_ = open_.size();
      field_count_ = 0;
    }
    ++open_objects_;
    return Open();
  }

  bool EndObject(size_t) {
    Close();
    if (visit_ && open_.size() == record_depth_) {
      (*std::exchange(visit_, nullptr))({{fields_.data(), field_count_}});
      source_.Release();
    }
    if (--open_objects_ == 1) visitors_.end_of_section();
    return true;
  }

 private:
  bool Open() {
    CheckNesting(open_.size(), source_.Name());
    open_.push_back(path_.size());
    return true;
  }

  bool Close() {
    path_.resize(open_.back());
    open_.pop_back();
    return true;
  }

  ByteSource& source_;
  const JsonVisitors& visitors_;
  std::string path_;
  std::vector<size_t> open_;  // The length of the path of each open object or array.
  size_t open_objects_ = 0;
  const std::function<void(const JsonRecord&)>* visit_ = nullptr;  // Set inside a record.
  size_t record_depth_ = 0;
  std::vector<JsonField> fields_;  // Kept from record to record, with the memory of their strings.
  size_t field_count_ = 0;
};

// Both a stream and its handler, as only the stream sees where a string begins.
class StringFinder : public ByteSource,
                     public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, StringFinder> {
 public:
  using Ch = char;

  StringFinder(const std::filesystem::path& path, std::function<void(const JsonString&)> visit,
               std::function<void(std::string_view)> end_of_object)
      : ByteSource(path), visit_(std::move(visit)), end_of_object_(std::move(end_of_object)) {}

  char Take() {
    if (!is_in_string_ && Peek() == '"') {
      is_in_string_ = true;
      string_.begin = Offset();
    }
    return ByteSource::Take();
  }

  bool Default() {
    is_in_string_ = false;
    sound_bytes_ = Offset();
    Release();
    return true;
  }
  bool RawNumber(const char*, size_t, bool) { return Default(); }

  bool String(const char* text, size_t length, bool) {
    string_.text.assign(text, length);
    string_.end = Offset();
    visit_(string_);
    return Default();
  }

  bool Key(const char* name, size_t length, bool) {
    // A long key must not be copied for each value.
    constexpr size_t kLongestKey = 128;
    string_.path.resize(open_.back());
    if (!string_.path.empty()) string_.path += '.';
    string_.path.append(name, std::min(length, kLongestKey));
    return Default();
  }

  bool StartArray() {
    string_.is_in_list |= open_.empty();
    return StartObject();
  }
  bool StartObject() {
    CheckNesting(open_.size(), Name());
    open_.push_back(string_.path.size());
    return Default();
  }
  bool EndArray(size_t) {
    string_.path.resize(open_.back());
    open_.pop_back();
    return Default();
  }
  bool EndObject(size_t count) {
    EndArray(count);
    end_of_object_(string_.path);
    return true;
  }

  [[nodiscard]] uint64_t SoundBytes() const { return sound_bytes_; }

 private:
  std::function<void(const JsonString&)> visit_;
  std::function<void(std::string_view)> end_of_object_;
  JsonString string_;
  std::vector<size_t> open_;  // The length of the path of each open object or array.
  bool is_in_string_ = false;
  uint64_t sound_bytes_ = 0;
};

}  // namespace

JsonRecord JsonRecord::Part(std::string_view key) const {
  const size_t end = path_start + key.size();
  const auto is_inside = [&](const JsonField& field) {
    return field.path.size() > end && field.path[end] == '.' &&
           field.path.compare(path_start, key.size(), key) == 0;
  };
  const auto first = std::ranges::find_if(fields, is_inside);
  return {{first, std::find_if_not(first, fields.end(), is_inside)}, end + 1};
}

std::string_view JsonRecord::Text(std::string_view path) const {
  const auto found = std::ranges::find_if(fields, [&](const JsonField& field) {
    return field.path.size() == path_start + path.size() && field.path.ends_with(path);
  });
  return found == fields.end() ? std::string_view() : found->text;
}

double JsonRecord::Number(std::string_view path) const {
  return ParseNumber(Text(path)).value_or(kUnknown);
}

std::optional<int64_t> JsonRecord::Integer(std::string_view path) const {
  return ParseHandle(Text(path));
}

std::optional<int64_t> ParseHandle(std::string_view text) {
  uint64_t value = 0;
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || stop != text.data() + text.size()) return std::nullopt;
  return static_cast<int64_t>(value);
}

bool ReadJsonRecords(const std::filesystem::path& path, const JsonVisitors& visitors) {
  ByteSource source(path);
  RecordCollector collector(source, visitors);
  return !rapidjson::Reader().Parse<kFlags>(source, collector).IsError();
}

std::optional<uint64_t> ReadJsonStrings(
    const std::filesystem::path& path, const std::function<void(const JsonString&)>& visit,
    const std::function<void(std::string_view)>& end_of_object) {
  StringFinder finder(path, visit, end_of_object);
  if (rapidjson::Reader().Parse<kFlags>(finder, finder).IsError()) return finder.SoundBytes();
  return std::nullopt;
}

}  // namespace ridge
