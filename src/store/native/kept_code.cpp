#include "store/native/kept_code.hpp"

#include "base/error.hpp"
#include "base/file.hpp"
#include "record/chunk_file.hpp"
#include "record/code_store.hpp"
#include "record/hash.hpp"
#include "store/native/layout.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

fs::path DisassemblyBeside(fs::path code_file) { return code_file.replace_extension(".text.rec"); }

}  // namespace

std::string ReadCodeObject(const CodeObject& object) {
  std::string image;
  record::ReadChunks(object.file, [&](std::string_view payload) { image = payload; });
  if (record::Hash(image) != object.id) {
    throw Error("{} is corrupt; restore it from a copy or profile again", object.file.string());
  }
  return image;
}

std::string ReadSavedDisassembly(const CodeObject& object) {
  const fs::path file = DisassemblyBeside(object.file);
  std::string text;
  if (std::error_code absent; fs::is_regular_file(file, absent)) {
    record::ReadChunks(file, [&](std::string_view payload) { text = payload; });
  }
  return text;
}

void WriteSavedDisassembly(const CodeObject& object, std::string_view text) {
  Publish(DisassemblyBeside(object.file), IfExists::kReplace,
          [&](const fs::path& path) { record::ChunkWriter(path).Append(text); });
}

namespace native {

void LocateCode(Workload& workload, const fs::path& folder) {
  for (CodeObject& object : workload.code_objects) {
    object.file = record::CodeFile(folder / kCodeFolder, object.id);
  }
  std::erase_if(workload.code_objects, [](const CodeObject& object) {
    std::error_code absent;
    return !fs::is_regular_file(object.file, absent);
  });
}

void CopyCode(const Workload& workload, const fs::path& folder) {
  for (const CodeObject& object : workload.code_objects) {
    std::error_code error;
    fs::create_directory(folder / kCodeFolder, error);
    const fs::path copy = record::CodeFile(folder / kCodeFolder, object.id);
    if (!error) fs::copy_file(object.file, copy, error);
    if (!error && fs::exists(DisassemblyBeside(object.file), error)) {
      fs::copy_file(DisassemblyBeside(object.file), DisassemblyBeside(copy), error);
    }
    if (error) throw Error("cannot copy {}: {}", object.file.string(), error.message());
  }
}

}  // namespace native
}  // namespace ridge
