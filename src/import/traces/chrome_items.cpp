#include "import/traces/chrome_items.hpp"

#include <algorithm>
#include <array>
#include <future>
#include <memory_resource>
#include <optional>
#include <string>
#include <vector>

#include <rapidjson/reader.h>
#include <re2/re2.h>

#include "base/error.hpp"
#include "import/input_file.hpp"
#include "store/build/limits.hpp"

namespace ridge {
namespace {

constexpr size_t kBlockBytes = size_t{512} << 10;
constexpr std::string_view kSpace = " \t\r\n";

// The items of one block of the file.
struct Batch {
  struct End {
    std::string_view section;
    size_t members = 0;
    size_t arguments = 0;
  };

  std::string text;  // It is parsed in place.
  std::pmr::monotonic_buffer_resource joined_texts;
  std::vector<ChromeItem::Member> members, arguments;
  std::vector<End> ends;

  std::string_view Keep(std::string_view joined) {
    char* const kept = static_cast<char*>(joined_texts.allocate(joined.size() + 1, 1));
    return {kept, joined.copy(kept, joined.size())};
  }

  void DropUnended() {
    members.resize(ends.empty() ? 0 : ends.back().members);
    arguments.resize(ends.empty() ? 0 : ends.back().arguments);
  }

  void Visit(const std::function<void(const ChromeItem&)>& visit) const {
    End last;
    for (const End& end : ends) {
      visit({end.section, std::span(members).first(end.members).subspan(last.members),
             std::span(arguments).first(end.arguments).subspan(last.arguments)});
      last = end;
    }
  }
};

// A RapidJSON handler that adds one value to a batch.
class Flattener : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Flattener> {
 public:
  explicit Flattener(std::string file) : file_(std::move(file)) {}

  void Begin(Batch& batch, std::string_view key, size_t outer_depth) {
    outer_depth_ = outer_depth;
    batch_ = &batch;
    key_ = key;
    prefix_.clear();
    open_.clear();
    array_depth_ = arguments_depth_ = value_count_ = 0;
  }

  bool Default() { return Add(""); }
  bool Bool(bool value) { return Add(value ? "true" : "false"); }
  bool String(const char* text, size_t length, bool) { return Add({text, length}); }
  // A file that has been through pandas has ids such as 41.0.
  bool RawNumber(const char* text, size_t length, bool) {
    return Add({text, std::string_view(text, length).ends_with(".0") ? length - 2 : length});
  }

  bool Key(const char* text, size_t length, bool) {
    // No member of interest has a long key, and one must not be copied for each value below it.
    constexpr size_t kLongestKey = 128;
    if (array_depth_ == 0) {
      key_ = {text, std::min(length, kLongestKey)};
    } else {
      Add({text, length});
      array_ += ':';
    }
    return true;
  }

  bool StartObject() {
    if (array_depth_ > 0) return OpenInArray("{");
    CheckNesting();
    open_.push_back(prefix_.size());
    if (open_.size() == 2 && prefix_.empty() && key_ == "args") {
      arguments_depth_ = open_.size();
    } else if (!key_.empty() && prefix_.size() < kLongestPrefix) {
      prefix_.append(key_) += '.';
    }
    return true;
  }

  bool EndObject(size_t) {
    if (array_depth_ > 0) return CloseInArray('}');
    if (open_.size() == arguments_depth_) arguments_depth_ = 0;
    prefix_.resize(open_.back());
    open_.pop_back();
    return true;
  }

  bool StartArray() { return OpenInArray("["); }
  bool EndArray(size_t) { return CloseInArray(']'); }

 private:
  static constexpr size_t kLongestPrefix = 64;

  void CheckNesting() const {
    if (outer_depth_ + open_.size() + array_depth_ == limits::kNesting)
      throw Error("{} is nested deeper than the limit of {} levels", file_, limits::kNesting);
  }

  bool OpenInArray(std::string_view bracket) {
    CheckNesting();
    if (array_depth_++ > 0) return Add(bracket);
    array_ = bracket;
    return true;
  }

  bool CloseInArray(char bracket) {
    array_ += bracket;
    return --array_depth_ > 0 || Add(batch_->Keep(array_));
  }

  bool Add(std::string_view text) {
    if (array_depth_ > 0) {
      if (const char last = array_.back(); last != '[' && last != '{' && last != ':') array_ += ',';
      array_ += text;
      return true;
    }
    if (++value_count_ > limits::kRecordValues) {
      throw Error("{} has a record with more than the limit of {} values", file_,
                  limits::kRecordValues);
    }
    (arguments_depth_ > 0 ? batch_->arguments : batch_->members)
        .emplace_back(prefix_.empty() ? key_ : batch_->Keep(std::string(prefix_).append(key_)),
                      text);
    return true;
  }

  std::string file_;
  Batch* batch_ = nullptr;
  std::string_view key_;
  std::string prefix_;
  std::vector<size_t> open_;  // The length of the prefix outside each open object.
  std::string array_;
  size_t outer_depth_ = 0;
  size_t array_depth_ = 0;
  size_t arguments_depth_ = 0;
  size_t value_count_ = 0;
};

// Follows the two outer levels of the file itself, and gives each item to RapidJSON.
class ItemParser {
 public:
  explicit ItemParser(const std::filesystem::path& path) : file_(path), flattener_(path) {}

  // Returns false once the file has ended.
  bool Fill(Batch& batch) {
    ReadBlock();
    batch.text = bytes_;
    batch.joined_texts.release();
    batch.ends.clear();
    batch.DropUnended();
    batch_ = &batch;
    kept_section_ = batch.Keep(section_);
    while (is_lost_ ? FindWayBack() : Step()) continue;
    if (!is_at_end_) return true;
    const bool seems_closed = last_sign_ == ']' || last_sign_ == '}';
    // The format lets a bare list go without its end.
    const bool is_ended = level_ == Level::kOutside || (is_bare_list_ && at_ == bytes_.size());
    flaws_.is_cut_off = file_.CutOff() || !(is_lost_ ? seems_closed : is_ended);
    return false;
  }

  [[nodiscard]] ChromeFlaws Flaws() const {
    ChromeFlaws flaws = flaws_;
    if (first_flaw_) flaws.first_line = LineAt(*first_flaw_);
    return flaws;
  }

 private:
  enum class Level : uint8_t { kOutside, kSections, kElements, kMembers };
  enum class Parsed : uint8_t { kWell, kBadly, kInPart };

  void ReadBlock() {
    if (bytes_.size() - at_ > limits::kLineBytes) {
      // Some tools put whole source files into a section of their own.
      if (level_ != Level::kMembers) {
        throw Error("{} has a value or record longer than the limit of {} MiB",
                    file_.Path().string(), limits::kLineBytes >> 20);
      }
      is_lost_ = true;
    }
    offset_ += at_;
    bytes_.erase(0, std::exchange(at_, 0));
    const size_t kept = bytes_.size();
    bytes_.resize(kept + kBlockBytes);
    bytes_.resize(kept + file_.Read(&bytes_[kept], kBlockBytes));
    is_at_end_ = bytes_.size() < kept + kBlockBytes;
    if (const size_t last = bytes_.find_last_not_of(kSpace); last != std::string::npos)
      last_sign_ = bytes_[last];
    if (offset_ == 0 && bytes_.starts_with("\xEF\xBB\xBF")) at_ = 3;
  }

  // The next sign, or nothing at the end of the block. Commas are not needed to tell items apart.
  std::optional<char> Peek(size_t& at) const {
    for (; at < bytes_.size(); ++at) {
      const char c = bytes_[at];
      if (c != ' ' && c != '\n' && c != ',' && c != '\r' && c != '\t') return c;
    }
    return std::nullopt;
  }

  Parsed ParseValue(size_t& at, std::string_view key) {
    constexpr unsigned kFlags = rapidjson::kParseInsituFlag | rapidjson::kParseStopWhenDoneFlag |
                                rapidjson::kParseNumbersAsStringsFlag |
                                rapidjson::kParseNanAndInfFlag |
                                rapidjson::kParseTrailingCommasFlag;
    constexpr size_t kLongestWord = 16;
    rapidjson::InsituStringStream stream(&batch_->text[at]);
    flattener_.Begin(*batch_, key, level_ == Level::kSections || is_bare_list_ ? 1 : 2);
    const bool is_sound = !reader_.Parse<kFlags>(stream, flattener_).IsError();
    at = std::min(at + stream.Tell(), bytes_.size());
    if (!is_at_end_ && at + kLongestWord > bytes_.size()) return Parsed::kInPart;
    return is_sound ? Parsed::kWell : at == bytes_.size() ? Parsed::kInPart : Parsed::kBadly;
  }

  // Leaves `at` on the first sign of the value.
  Parsed ParseKey(size_t& at, std::string_view& key) {
    if (bytes_[at] != '"') return Parsed::kBadly;
    if (const Parsed parsed = ParseValue(at, ""); parsed != Parsed::kWell) return parsed;
    key = batch_->members.back().second;
    batch_->members.pop_back();
    const std::optional<char> colon = Peek(at);
    if (colon && colon != ':') return Parsed::kBadly;
    return colon && Peek(++at) ? Parsed::kWell : Parsed::kInPart;
  }

  void Enter(Level level, std::string_view section) {
    level_ = level;
    section_ = section;
    kept_section_ = batch_->Keep(section_);
    has_met_events_ |= section == kEventsSection;
  }

  Parsed ParseItem(size_t& at, std::string_view key) {
    const Parsed parsed = ParseValue(at, key);
    if (parsed == Parsed::kWell)
      batch_->ends.push_back({kept_section_, batch_->members.size(), batch_->arguments.size()});
    return parsed;
  }

  Parsed ParseNext(size_t& at) {
    const char sign = bytes_[at];
    if (level_ == Level::kOutside && sign == '\0') {
      // A file may be padded.
    } else if (level_ == Level::kOutside) {
      if (has_met_events_ || (sign != '{' && sign != '[')) return Parsed::kBadly;
      is_bare_list_ = sign == '[';
      Enter(is_bare_list_ ? Level::kElements : Level::kSections,
            is_bare_list_ ? kEventsSection : "");
    } else if (sign == (level_ == Level::kElements ? ']' : '}')) {
      Enter(level_ == Level::kSections || is_bare_list_ ? Level::kOutside : Level::kSections, "");
    } else if (level_ == Level::kElements) {
      return sign != '{' && section_ == kEventsSection ? Parsed::kBadly : ParseItem(at, "");
    } else {
      std::string_view key;
      if (const Parsed parsed = ParseKey(at, key); parsed != Parsed::kWell) return parsed;
      if (level_ == Level::kMembers) return ParseItem(at, key);
      const char opening = bytes_[at];
      Enter(opening == '[' ? Level::kElements : opening == '{' ? Level::kMembers : level_, key);
      if (level_ == Level::kSections) return ParseItem(at, "");
    }
    ++at;
    return Parsed::kWell;
  }

  // Returns false where more of the file is needed.
  bool Step() {
    if (!Peek(at_)) return false;
    size_t end = at_;
    const Parsed parsed = ParseNext(end);
    if (parsed == Parsed::kWell) {
      at_ = end;
      return true;
    }
    batch_->DropUnended();
    if (parsed == Parsed::kInPart) return false;
    bytes_.copy(&batch_->text[at_], end - at_, at_);
    ++(section_ == kEventsSection ? flaws_.events : flaws_.other_items);
    if (!first_flaw_) first_flaw_ = offset_ + at_;
    ++at_;
    return is_lost_ = true;
  }

  // To the next event, or the next section that matters.
  bool FindWayBack() {
    static const std::string kSection =
        R"re(("(?:traceEvents|deviceProperties|distributedInfo|baseTimeNanoseconds)"\s*:))re";
    static const RE2 kBeforeEvents(kSection, RE2::Latin1);
    static const RE2 kAmongEvents(
        R"re((?:\}\s*,|\n\s*,?)\s*(\{\s*"(?:ph|name|cat|pid|tid|ts|dur|args|id|bp)"\s*:)|)re" +
            kSection,
        RE2::Latin1);
    constexpr size_t kLongestMatch = 256;
    std::array<re2::StringPiece, 3> found;
    const RE2& pattern =
        has_met_events_ && level_ != Level::kMembers ? kAmongEvents : kBeforeEvents;
    if (!pattern.Match(bytes_, at_, bytes_.size(), RE2::UNANCHORED, found.data(), found.size())) {
      at_ = std::max(at_, bytes_.size() - std::min(bytes_.size(), kLongestMatch));
      return false;
    }
    at_ = (found[1].empty() ? found[2] : found[1]).data() - bytes_.data();
    const bool is_event = bytes_[at_] == '{';
    Enter(is_event ? Level::kElements : Level::kSections, is_event ? kEventsSection : "");
    is_lost_ = false;
    return true;
  }

  [[nodiscard]] uint64_t LineAt(uint64_t offset) const {
    InputFile file(file_.Path());
    std::string block(kBlockBytes, 0);
    uint64_t line = 1;
    while (const size_t count = file.Read(block.data(), std::min<uint64_t>(kBlockBytes, offset))) {
      line += std::count(block.data(), block.data() + count, '\n');
      offset -= count;
    }
    return line;
  }

  InputFile file_;
  rapidjson::Reader reader_;
  Flattener flattener_;
  Batch* batch_ = nullptr;

  std::string bytes_;    // As in the file, while parsing changes the batch's copy.
  uint64_t offset_ = 0;  // Of their first.
  size_t at_ = 0;
  char last_sign_ = 0;
  bool is_at_end_ = false;

  Level level_ = Level::kOutside;
  std::string section_;
  std::string_view kept_section_;
  bool is_bare_list_ = false;
  bool has_met_events_ = false;
  bool is_lost_ = false;
  ChromeFlaws flaws_;
  std::optional<uint64_t> first_flaw_;
};

}  // namespace

ChromeFlaws ReadChromeItems(const std::filesystem::path& path,
                            const std::function<void(const ChromeItem&)>& visit) {
  ItemParser parser(path);
  std::array<Batch, 2> batches;
  size_t turn = 0;
  for (bool has_more = parser.Fill(batches[0]); has_more; turn ^= 1) {
    std::future<bool> next =
        std::async(std::launch::async, [&] { return parser.Fill(batches[turn ^ 1]); });
    batches[turn].Visit(visit);
    has_more = next.get();
  }
  batches[turn].Visit(visit);
  return parser.Flaws();
}

}  // namespace ridge
