#include "isa/input.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/parallel.hpp"
#include "base/temporary_folder.hpp"
#include "isa/binary/embedded_code.hpp"
#include "isa/binary/tools.hpp"
#include "isa/scan.hpp"

namespace ridge::isa {
namespace fs = std::filesystem;
namespace {

bool IsBinary(std::string_view bytes) {
  return StartsWithAny(bytes, {"\177ELF", "!<arch>\n", "CCOB", "__CLANG_OFFLOAD_BUNDLE__",
                               "\x50\xED\x55\xBA", "\x10\xFF\x10\xAD"});
}

std::vector<std::string> ExtractCubins(const fs::path& path, const Wanted& wanted) {
  const TemporaryFolder folder;
  RunTool(FindCudaTool("cuobjdump"), {"-xelf", "all", fs::absolute(path).string()}, folder.Path());
  // They are called "NAME.N.sm_90.cubin".
  std::vector<fs::path> files(fs::directory_iterator(folder.Path()), {});
  std::erase_if(files, [](const fs::path& file) { return file.extension() != ".cubin"; });
  if (files.empty())
    throw Error("it holds only PTX; compile it for a real GPU, as with -arch=sm_90");
  std::ranges::sort(files);
  std::vector<std::string> images;
  for (const fs::path& file : files) {
    const std::string arch = file.stem().extension().string();
    if (!arch.starts_with(".sm_") || wanted.arch(arch.substr(1)))
      images.push_back(ReadSmallFile(file, kLargestInput));
  }
  return images;
}

std::vector<std::string> ImagesIn(const fs::path& path, std::string bytes, const Wanted& wanted) {
  std::vector<std::string> images;
  if (IsGpuElf(bytes)) {
    images.push_back(std::move(bytes));
    return images;
  }
  images = EmbeddedCodeObjects(bytes);
  if (!images.empty()) return images;
  if (HasFatBinary(bytes)) return ExtractCubins(path, wanted);
  if (Contains(bytes, "__CLANG_OFFLOAD_BUNDLE__hip")) {
    throw Error("its GPU code is not compiled yet, as with -fgpu-rdc; give the linked program");
  }
  throw Error(
      "it holds no GPU code; if the kernels are in a library, give that, and if they are compiled "
      "at run time, give a workload of ridge profile");
}

std::vector<Module> ReadBinary(const fs::path& path, std::string bytes, const Wanted& wanted) {
  const std::vector<std::string> images = ImagesIn(path, std::move(bytes), wanted);
  std::vector<Module> modules(images.size());
  ParallelFor(images.size(), [&](size_t i) {
    std::string text = Disassemble(images[i], wanted);
    if (!text.empty()) modules[i] = ReadModule(std::move(text), "its disassembly");
  });
  std::erase_if(modules, [](const Module& module) { return module.functions.empty(); });
  return modules;
}

}  // namespace

std::vector<Module> ReadInput(const fs::path& path, const Wanted& wanted) {
  std::string bytes = ReadSmallFile(path, kLargestInput);
  if (IsBinary(bytes)) {
    try {
      return ReadBinary(path, std::move(bytes), wanted);
    } catch (const Error& error) {
      throw Error("cannot inspect {}: {}", path.string(), error.what());
    }
  }
  std::vector<Module> modules;
  modules.push_back(ReadModule(std::move(bytes), path.string()));
  modules.back().path = path.string();
  return modules;
}

}  // namespace ridge::isa
