#include "base/secrets.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.hpp"

namespace ridge {
namespace {

constexpr std::string_view kMask = "***";
constexpr size_t kNone = std::string::npos;

bool IsWordCharacter(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '-';
}

// By its ending, so that --hf-token is one and --max-tokens or --tokenizer are not.
bool NamesSecret(std::string_view name) {
  static constexpr std::array kEndings = {"token",       "password", "passwd", "pwd",  "passphrase",
                                          "secret",      "apikey",   "-key",   "_key", "credential",
                                          "credentials", "-pass",    "_pass",  "auth"};
  const std::string lower = ToLower(name);
  return std::ranges::any_of(kEndings, [&](const char* end) { return lower.ends_with(end); });
}

bool IsDigit(char c) { return c >= '0' && c <= '9'; }

// Twenty letters and digits in a row that alternate as no name or number does.
bool HasRandomRun(std::string_view word) {
  constexpr size_t kShortestRun = 20;
  constexpr size_t kFewestChanges = 4;
  size_t length = 0;
  size_t changes = 0;
  for (size_t i = 0; i < word.size(); ++i) {
    if (std::isalnum(static_cast<unsigned char>(word[i])) == 0) {
      length = changes = 0;
      continue;
    }
    if (length++ > 0 && IsDigit(word[i]) != IsDigit(word[i - 1])) ++changes;
    if (length >= kShortestRun && changes >= kFewestChanges) return true;
  }
  return false;
}

bool LooksLikeToken(std::string_view word) {
  static constexpr std::array kPrefixes = {"hf_",         "sk-",    "ghp_", "gho_",   "ghs_",
                                           "github_pat_", "AKIA",   "AIza", "glpat-", "xoxb-",
                                           "xoxp-",       "nvapi-", "eyJ"};
  constexpr size_t kShortestToken = 20;
  if (std::ranges::all_of(word, IsWordCharacter) && HasRandomRun(word)) return true;
  return word.size() >= kShortestToken &&
         std::ranges::any_of(word, [](char c) { return (c >= 'A' && c <= 'Z') || IsDigit(c); }) &&
         std::ranges::all_of(word, [](char c) { return IsWordCharacter(c) || c == '.'; }) &&
         std::ranges::any_of(kPrefixes, [&](const char* start) { return word.starts_with(start); });
}

// Whether the word after this one is a secret.
bool AnnouncesSecret(std::string_view word) {
  if (word.starts_with('-')) return word.find('=') == kNone && NamesSecret(word);
  if (!word.ends_with(':')) return EqualsIgnoringCase(word, "bearer");
  return NamesSecret(word.substr(0, word.find_last_not_of(":\"'") + 1));
}

void MaskUrlPassword(std::string& word) {
  const size_t scheme = word.find("://");
  const size_t at = word.rfind('@');
  if (scheme == kNone || at == kNone || at < scheme) return;
  const size_t user = scheme + 3;
  const size_t colon = word.find(':', user);
  const size_t first = colon < at ? colon + 1 : user;  // A lone user name is often a token.
  word.replace(first, at - first, kMask);
}

// Masks the rest of `text` from the first NAME=VALUE, or the first token, that is a secret.
bool MaskAssignment(std::string& text, size_t limit) {
  for (size_t equals = text.find('='); equals < limit; equals = text.find('=', equals + 1)) {
    const std::string_view whole = text;
    if (NamesSecret(whole.substr(0, equals)) || LooksLikeToken(whole.substr(equals + 1))) {
      text.replace(equals + 1, kNone, kMask);
      return true;
    }
  }
  return false;
}

void MaskArgument(std::string& argument) {
  const size_t space = argument.find(' ');
  if (MaskAssignment(argument, space)) return;
  if (space != kNone) {
    argument = MaskSecretsInLine(argument);
  } else if (LooksLikeToken(argument)) {
    argument = kMask;
  } else {
    MaskUrlPassword(argument);
  }
}

}  // namespace

std::vector<std::string> MaskSecrets(std::vector<std::string> arguments) {
  bool announced = false;
  for (std::string& argument : arguments) {
    if (argument.empty()) continue;
    const bool is_secret = announced && !argument.starts_with("--");
    announced = AnnouncesSecret(argument);
    if (is_secret) {
      argument = kMask;
    } else {
      MaskArgument(argument);
    }
  }
  return arguments;
}

std::string MaskSecretsInLine(std::string_view line) {
  const std::vector<std::string_view> words = Split(line, ' ');
  return Join(MaskSecrets({words.begin(), words.end()}), " ");
}

}  // namespace ridge
