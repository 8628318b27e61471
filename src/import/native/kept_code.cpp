#include "import/native/kept_code.hpp"

#include "base/error.hpp"
#include "import/native/layout.hpp"
#include "record/chunk_file.hpp"
#include "record/code_store.hpp"
#include "record/hash.hpp"

namespace ridge {
namespace fs = std::filesystem;

std::string ReadCodeObject(const CodeObject& object) {
  std::string image;
  record::ReadChunks(object.file, [&](std::string_view payload) { image = payload; });
  if (record::Hash(image) != object.id) {
    throw Error("{} is corrupt; restore it from a copy or profile again", object.file.string());
  }
  return image;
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
    if (!error)
      fs::copy_file(object.file, record::CodeFile(folder / kCodeFolder, object.id), error);
    if (error) throw Error("cannot copy {}: {}", object.file.string(), error.message());
  }
}

}  // namespace native
}  // namespace ridge
