#include "collect/backends/rocm/tool_code.hpp"

#include <cstdlib>
#include <fstream>
#include <set>
#include <string>

#include <elf.h>

#include "record/code_store.hpp"
#include "record/hash.hpp"
#include "select/kernel_symbol.hpp"

namespace ridge::collect {
namespace fs = std::filesystem;
namespace {

std::string PercentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '%' && i + 2 < text.size()) {
      decoded +=
          static_cast<char>(std::strtol(std::string(text.substr(i + 1, 2)).c_str(), nullptr, 16));
      i += 2;
    } else {
      decoded += text[i];
    }
  }
  return decoded;
}

// The loader's numbers are decimal or hexadecimal.
uint64_t NumberAfter(std::string_view key, const std::string& text, uint64_t otherwise) {
  const size_t at = text.find(key);
  return at == std::string::npos ? otherwise : std::strtoull(&text[at + key.size()], nullptr, 0);
}

// Of "file://PATH#offset=N&size=M". Empty if the code was only ever in memory, or is gone.
std::string ReadImage(std::string_view uri) {
  constexpr std::string_view kScheme = "file://";
  if (!uri.starts_with(kScheme)) return "";
  uri.remove_prefix(kScheme.size());
  const size_t mark = std::min(uri.find_first_of("#?"), uri.size());
  const fs::path file = PercentDecoded(uri.substr(0, mark));
  const std::string range(uri.substr(mark));
  std::error_code gone;
  const uint64_t size = NumberAfter("size=", range, fs::file_size(file, gone));
  if (gone || size > record::kLargestCodeObject) return "";
  std::string image(size, '\0');
  std::ifstream in(file, std::ios::binary);
  in.seekg(static_cast<std::streamoff>(NumberAfter("offset=", range, 0)));
  in.read(image.data(), static_cast<std::streamsize>(size));
  return in && image.starts_with(ELFMAG) ? image : "";
}

}  // namespace

void KeepToolCode(const LoadedCode& code, const std::set<std::string>& launched,
                  const fs::path& code_folder, record::ProcessLog& log) {
  record::CodeWriter writer(code_folder);
  std::set<std::string> problems;
  for (const auto& [number, loaded] : code) {
    std::vector<std::string> symbols;
    for (const auto& [symbol, name] : loaded.kernels) {
      if (launched.contains(KernelNameFromSymbol(name)))
        symbols.push_back(symbol.substr(0, symbol.size() - (symbol.ends_with(".kd") ? 3 : 0)));
    }
    if (symbols.empty()) continue;
    const std::string image = ReadImage(loaded.uri);
    const uint64_t id = record::Hash(image);
    if (image.empty()) {
      problems.insert(
          "The code of some kernels was not kept: ROCm's tool finds only code that lies "
          "uncompressed in a file. Ridge's own collector keeps all.");
    } else if (writer.Store(id, image)) {
      log.code_objects.push_back({id, std::move(symbols)});
    } else {
      problems.insert(record::kCodeNotKeptMessage);
    }
  }
  for (const std::string& problem : problems) log.notes.push_back({"code_not_kept", problem});
}

}  // namespace ridge::collect
