#include "import/json_records.hpp"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "import/input_file.hpp"
#include "import/limits.hpp"
#include "workload/workload.hpp"

namespace ridge {
namespace {

using Json = nlohmann::json;

// A file's bytes, for a parser that holds on to everything it has read since its last value.
class ByteSource {
 public:
  struct Iterator {
    using iterator_category = std::input_iterator_tag;
    using value_type = char;
    using difference_type = std::ptrdiff_t;
    using pointer = const char*;
    using reference = char;

    char operator*() const { return *source->next_; }
    Iterator& operator++() {
      ++source->next_;
      return *this;
    }
    // Is only ever compared with the end.
    bool operator==(const Iterator&) const {
      return source->next_ == source->end_ && !source->Refill();
    }

    ByteSource* source;
  };

  explicit ByteSource(const std::filesystem::path& path) : file_(path), buffer_(size_t{64} << 10) {}

  void Release() { held_bytes_ = 0; }
  [[nodiscard]] std::string Name() const { return file_.Path(); }

 private:
  bool Refill() {
    if (held_bytes_ > limits::kLineBytes) {
      throw Error("{} has a value or record longer than the limit of {} MiB", Name(),
                  limits::kLineBytes >> 20);
    }
    const size_t count = file_.Read(buffer_.data(), buffer_.size());
    held_bytes_ += count;
    next_ = buffer_.data();
    end_ = next_ + count;
    return count > 0;
  }

  InputFile file_;
  std::vector<char> buffer_;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
  size_t held_bytes_ = 0;
};

// The names of the methods are those that nlohmann's SAX interface calls.
class RecordCollector {
 public:
  RecordCollector(ByteSource& source, const JsonVisitors& visitors)
      : source_(source), visitors_(visitors) {}

  bool null() { return Add({}, kUnknown, 0); }
  bool boolean(bool) { return Add({}, kUnknown, 0); }
  bool binary(Json::binary_t&) { return false; }
  bool string(std::string& text) { return Add(text, kUnknown, 0); }
  bool number_integer(int64_t value) { return Add({}, static_cast<double>(value), value); }
  bool number_unsigned(uint64_t value) {
    return Add({}, static_cast<double>(value), static_cast<int64_t>(value));
  }
  bool number_float(double value, const std::string&) {
    return Add({}, value, std::abs(value) < 0x1p63 ? static_cast<int64_t>(value) : 0);
  }
  bool parse_error(size_t, const std::string&, const Json::exception&) { return false; }

  bool key(std::string& name) {
    path_.resize(open_.back());
    if (!path_.empty()) path_ += '.';
    path_ += name;
    return true;
  }

  bool start_array(size_t) {
    if (open_.size() == limits::kNesting) {
      throw Error("{} is nested deeper than the limit of {} levels", source_.Name(),
                  limits::kNesting);
    }
    open_.push_back(path_.size());
    return true;
  }

  bool end_array() {
    path_.resize(open_.back());
    open_.pop_back();
    return true;
  }

  bool start_object(size_t size) {
    if (const auto found = visit_ ? visitors_.records.end() : visitors_.records.find(path_);
        found != visitors_.records.end()) {
      visit_ = &found->second;
      record_depth_ = open_.size();
      field_count_ = 0;
    }
    ++open_objects_;
    return start_array(size);
  }

  bool end_object() {
    end_array();
    if (visit_ && open_.size() == record_depth_) {
      (*std::exchange(visit_, nullptr))({{fields_.data(), field_count_}});
      source_.Release();
    }
    if (--open_objects_ == 1) visitors_.end_of_section();
    return true;
  }

 private:
  bool Add(std::string_view text, double number, int64_t integer) {
    if (!visit_) {
      source_.Release();
      return true;
    }
    if (field_count_ == fields_.size()) fields_.emplace_back();
    JsonField& field = fields_[field_count_++];
    // No field of interest has a long path, and a long key must not be copied for each value.
    constexpr size_t kLongestPath = 128;
    field.path.assign(path_, std::min(open_[record_depth_] + 1, path_.size()), kLongestPath);
    field.text = text;
    field.number = number;
    field.integer = integer;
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

const JsonField* Find(const JsonRecord& record, std::string_view path) {
  const auto found = std::ranges::find(record.fields, path, &JsonField::path);
  return found == record.fields.end() ? nullptr : &*found;
}

}  // namespace

std::string_view JsonRecord::Text(std::string_view path) const {
  const JsonField* field = Find(*this, path);
  return field ? std::string_view(field->text) : std::string_view();
}

double JsonRecord::Number(std::string_view path) const {
  const JsonField* field = Find(*this, path);
  return field ? field->number : kUnknown;
}

std::optional<int64_t> JsonRecord::Integer(std::string_view path) const {
  const JsonField* field = Find(*this, path);
  if (!field) return std::nullopt;
  return std::isnan(field->number) ? ParseInteger(field->text) : field->integer;
}

bool ReadJsonRecords(const std::filesystem::path& path, const JsonVisitors& visitors) {
  ByteSource source(path);
  RecordCollector collector(source, visitors);
  return Json::sax_parse(ByteSource::Iterator{&source}, ByteSource::Iterator{&source}, &collector);
}

}  // namespace ridge
