#include "store/workload/harmless.hpp"

#include <algorithm>
#include <bit>
#include <cctype>
#include <filesystem>
#include <utility>

#include <re2/re2.h>

#include "base/format.hpp"
#include "base/text.hpp"

namespace ridge {
namespace {

constexpr size_t kNone = std::string_view::npos;

// What tools and runtimes call processes, threads and queues, in lower case.
constexpr std::string_view kWordsOfNames =
    "|agent|allocations|api|async|autograd|compute|copies|copy|counter|cpu|cuda|data|device"
    "|engine|engines|for|framework|from|functions|gpu|gpus|graphics|hip|host|hsa|in|io|loader|main"
    "|memcpyd2d|memcpyd2h|memcpyh2d|memory|memset|modules|name|notes|off|ops|pid|pinned|pool"
    "|process|profiler|queue|rank|ridge|scope|steps|stream|thread|to|transfer|use|worker|xla|";

constexpr std::string_view kTextProperties =
    "|workload_name|timestamp|version|ip_blocks|clock_control|cache_control|cpu_model|cpu_memory"
    "|sbios|linux_distro|linux_kernel_version|amd_gpu_kernel_version|rocm_version|driver_version"
    "|vulkan_version|vbios|product_name|gpu_series|gpu_model|gpu_arch|gpu_chip_id|gpu_memory"
    "|compute_partition|memory_partition|";

// Of torch.profiler, JAX, rocprofv3 and Ridge's own exports.
constexpr std::string_view kTextArguments =
    "|Input type|dtype|Collective name|Process Group Description|cuda_sync_kind|kernel"
    "|kernel_backend|kernel_details|memcpy_details|hlo_op|hlo_module|kind|operation|agent"
    "|memset_details|tf_op|level 0"
    "|src_agent|dst_agent|agent_type|ranges|stack|vendor|arch|model|";

bool IsAmong(std::string_view list, std::string_view text) {
  if (text.empty() || text.find('|') != kNone) return false;
  for (size_t at = 0; (at = list.find(text, at + 1)) != kNone;) {
    if (list[at - 1] == '|' && list[at + text.size()] == '|') return true;
  }
  return false;
}

// Numbers, lists of them, and the ways to say yes, no and unknown.
bool IsPlainValue(std::string_view text) {
  static const RE2 kPattern(
      R"((?i)[\[\](), ]*(?:(?:[-+]?\d+(?:\.\d*)?(?:e[-+]?\d+)?|true|false|yes|no|none|null|n/?a|nan|-?inf))"
      R"((?:[\[\](), ]+|$))*)");
  // A trace has millions of these, and nearly all are counts.
  const auto is_of_counts = [](char c) {
    return (c >= '0' && c <= '9') || c == ',' || c == '[' || c == ']';
  };
  return std::ranges::all_of(text, is_of_counts) || RE2::FullMatch(text, kPattern);
}

// Too few digits for a PIN, or a size: 4096, 50000, 0.0003 and 1e-4 are, and 4821 is not.
bool IsSmallNumber(std::string_view word) {
  static const RE2 kPattern(
      R"(-?(?:(?:\d{1,3}|\d\.\d\d?|\d\d\.\d)(?:e-?\d\d?)?|0\.0{0,6}\d{1,3}|[1-9]\d0{1,6}))");
  constexpr int64_t kLargestSize = int64_t{1} << 32;
  if (RE2::FullMatch(word, kPattern)) return true;
  const std::optional<int64_t> size = ParseInteger(word);
  return size > 0 && size <= kLargestSize && std::has_single_bit(static_cast<uint64_t>(*size));
}

// Up to five words in lower case, with digits only as in "fp16" and "h2d".
bool IsPlainName(std::string_view name) {
  static const RE2 kPattern(R"((?:(?:[a-z]{1,16}|[a-z]{1,4}\d\d?[a-z]?)(?:[-_.]|$)){1,5})");
  return RE2::FullMatch(name, kPattern);
}

// After one dash, a second letter may be the start of a value.
bool IsOptionName(std::string_view word) {
  if (word.starts_with("--")) return word.size() == 2 || IsPlainName(word.substr(2));
  return word == "-" || (word.size() == 2 && word[0] == '-' &&
                         std::isalpha(static_cast<unsigned char>(word[1])) != 0);
}

std::string HarmlessValue(std::string_view word) {
  if (IsSmallNumber(word)) return std::string(word);
  const std::filesystem::path file(word);
  std::error_code absent;
  return std::filesystem::is_regular_file(file, absent) ? file.filename().string()
                                                        : std::string(kLeftOut);
}

// A number of any size is an id after a word such as "thread", and may be a PIN elsewhere.
size_t LengthOfKnownWords(std::string_view words, bool follows_known_word) {
  constexpr std::string_view kSigns = " ()[]#,:";
  size_t length = 0;
  while (length < words.size()) {
    const size_t end = std::min(words.find(' ', length + 1), words.size());
    for (size_t first = length; (first = words.find_first_not_of(kSigns, first)) < end;) {
      const std::string_view word = words.substr(first, words.find_first_of(kSigns, first) - first);
      const bool is_id = follows_known_word && word.find_first_not_of("0123456789") == kNone;
      if (IsAmong(kWordsOfNames, ToLower(word))) {
        follows_known_word = true;
      } else if (!is_id && !IsSmallNumber(word)) {
        return length;
      }
      first += word.size();
    }
    length = end;
  }
  return length;
}

std::string HarmlessStart(std::string_view name, std::span<const std::string> hosts) {
  // JAX and TensorFlow name a process by its device, after the host if there are several.
  static const RE2 kDevice(R"((/(?:host:CPU|device:[A-Z]{3}:\d+))(?: |$))");
  static const RE2 kId(R"(\d{1,10})");
  std::string_view first = name.substr(0, name.find(' '));
  std::string program;
  if (RE2::PartialMatch(name, kDevice, &program)) {
    first = name.substr(0, name.find(program) + program.size());
  } else {
    program = RE2::FullMatch(first, kId) ? std::string(first) : ProgramName(first);
    if (program.empty() || WithoutHosts(program, hosts) != program) return "";
  }
  const std::string_view rest = name.substr(first.size());
  const size_t length = LengthOfKnownWords(rest, IsAmong(kWordsOfNames, ToLower(program)));
  return program + std::string(rest.substr(0, length));
}

// "gpu-node-17", or "node17" before further text. Alone, that is as likely "resnet50".
bool StartsLikeAHost(std::string_view name) {
  static const RE2 kNumbered(R"((?i)^([a-z][a-z\d-]*?)(?:-?\d\d+ |-[a-z]*\d+(?: |$)))");
  std::string stem;
  return RE2::PartialMatch(name, kNumbered, &stem) && !IsAmong(kWordsOfNames, ToLower(stem));
}

// Splits "python (rank 3)", as Ridge's exports have it, before the rank.
std::pair<std::string_view, std::string_view> SplitOffRank(std::string_view name) {
  static const RE2 kWithRank(R"(.* \(rank \d+\))");
  const size_t at = RE2::FullMatch(name, kWithRank) ? name.rfind(" (") : name.size();
  return {name.substr(0, at), name.substr(at)};
}

// `is_meant` is asked with the text before and after a place where the host stands as a word.
std::string ReplaceHosts(std::string text, std::span<const std::string> hosts, auto is_meant) {
  const auto is_in_word = [&](size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (const std::string& host : hosts) {
    for (size_t at = 0; !host.empty() && (at = text.find(host, at)) != kNone; ++at) {
      const size_t end = at + host.size();
      const std::string_view all = text;
      if (!is_in_word(at - 1) && !is_in_word(end) &&
          is_meant(host, all.substr(0, at), all.substr(end))) {
        text.replace(at, host.size(), kSomeHost);
      }
    }
  }
  return text;
}

}  // namespace

std::string HarmlessArgument(std::string_view argument) {
  if (IsOptionName(argument)) return std::string(argument);
  const size_t sign = argument.find('=');
  if (sign == kNone || !IsOptionName(argument.substr(0, sign))) return HarmlessValue(argument);
  return std::string(argument.substr(0, sign + 1)) + HarmlessValue(argument.substr(sign + 1));
}

std::string ProgramName(std::string_view command_line) {
  // An address has a colon, an at sign or several dots. "VLLM::Worker" and "python3.10" are none.
  static const RE2 kPattern(
      R"(["']?(?:[^\s:@=]*/)?(\d*[\pL_](?:[\pL\d_+#-]|::)*(?:\.\d+){0,2}(?:\.[\w-]+)?)["']?(?:\s|$))");
  const std::string_view line = Trim(command_line);
  std::string name;
  re2::StringPiece rest(line.data(), line.size());
  return RE2::Consume(&rest, kPattern, &name) ? name : "";
}

std::string HarmlessProcessName(std::string_view name) { return HarmlessStart(Trim(name), {}); }

std::string HarmlessForeignProcessName(std::string_view name, std::span<const std::string> hosts) {
  const auto [process, rank] = SplitOffRank(Trim(name));
  std::string kept = HarmlessStart(process, hosts);
  if (!kept.starts_with('/') && StartsLikeAHost(process)) kept.clear();
  return kept.append(rank);
}

std::string HarmlessThreadName(std::string_view name, std::span<const std::string> hosts) {
  static const RE2 kOfTorch(R"((thread \d+) \((.*)\))");
  // "NCCL Service 0" and "H2D prefetch", and Python's "Thread-3 (_pin_memory_loop)".
  static const RE2 kPlain(R"((?i)[a-z]\w*(?: (?:[a-z]{1,12}|[dh]2[dh]|#?\d{1,3})){1,3})"
                          R"(|Thread-\d+ \([a-z_]+\))");
  name = Trim(name);
  if (std::string thread, program; RE2::FullMatch(name, kOfTorch, &thread, &program))
    return Format("{} ({})", thread, HarmlessForeignProcessName(program, hosts));
  std::string whole(name);
  if (RE2::FullMatch(name, kPlain) && WithoutHosts(whole, hosts) == whole) return whole;
  // XLA's "Stream #8(MemcpyOther)" must keep its number, whatever is in the brackets.
  static const RE2 kOfXla(R"((Stream #\d+)\(.*)");
  std::string kept = HarmlessStart(name, hosts);
  if (std::string stream; kept != name && RE2::FullMatch(name, kOfXla, &stream)) return stream;
  return kept;
}

bool IsHarmlessProperty(std::string_view name, std::string_view value) {
  // A host may be called by a number.
  return IsAmong(kTextProperties, name) || (name != "hostname" && IsPlainValue(value));
}

bool IsHarmlessEventArgument(std::string_view name, std::string_view value) {
  static const RE2 kKindsOfMemory("[a-z ]+ to [a-z ]+");
  return IsAmong(kTextArguments, name) || IsPlainValue(value) ||
         (name == "detail" && RE2::FullMatch(value, kKindsOfMemory));
}

std::string WithoutHosts(std::string text, std::span<const std::string> hosts) {
  return ReplaceHosts(std::move(text), hosts, [](auto&&...) { return true; });
}

std::string WithoutHostsInPaths(std::string text, std::span<const std::string> hosts) {
  static const RE2 kOrdinaryWord("[A-Za-z]{1,7}");
  static const RE2 kRestOfPath(R"(^(?:/|_\d|\.trace\.json|\.xplane\.pb))");
  const auto is_meant = [](std::string_view host, std::string_view before, std::string_view after) {
    if (!RE2::FullMatch(host, kOrdinaryWord)) return true;
    if (!before.empty() && !before.ends_with('/') && !before.ends_with(' ')) return false;
    if (RE2::PartialMatch(after, kRestOfPath)) return true;
    return !before.ends_with(' ') && (after.empty() || (!before.empty() && after[0] == ' '));
  };
  return ReplaceHosts(std::move(text), hosts, is_meant);
}

}  // namespace ridge
