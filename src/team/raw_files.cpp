#include "team/raw_files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "record/hash.hpp"

// The driver's GridFS functions wait for the server after every chunk and every file, and a large
// job has thousands of small files. So the two collections are written here, in batches.
namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using mongo::Document;
using mongo::Field;

constexpr size_t kChunkBytes = size_t{255} << 10;  // GridFS's default. Digests depend on it.
constexpr std::string_view kChunksIndex =
    R"({"key": {"files_id": 1, "n": 1}, "name": "files_id_1_n_1", "unique": true})";
constexpr std::string_view kFilesIndex =
    R"({"key": {"filename": 1, "uploadDate": 1}, "name": "filename_1_uploadDate_1"})";

using ChunkVisitor = std::function<void(int64_t file, int64_t number, std::string_view bytes)>;

// Returns the digest.
uint64_t ReadChunks(std::span<const LocalFile> files, const ChunkVisitor& visit) {
  uint64_t digest = 0;
  std::string buffer(kChunkBytes, '\0');
  for (int64_t i = 0; i < std::ssize(files); ++i) {
    digest = record::Hash(files[i].name, digest);
    std::ifstream file(files[i].path, std::ios::binary);
    for (int64_t number = 0; file.read(buffer.data(), kChunkBytes).gcount() > 0; ++number) {
      const std::string_view chunk(buffer.data(), file.gcount());
      digest = record::Hash(chunk, digest);
      visit(i, number, chunk);
    }
    if (!file.eof())
      throw Error("cannot read {}: {}", files[i].path.string(), std::strerror(errno));
  }
  return digest;
}

void Append(const fs::path& path, std::string_view bytes) {
  std::ofstream file(path, std::ios::binary | std::ios::app);
  if (!file.write(bytes.data(), std::ssize(bytes)).flush())
    throw Error("cannot write {}: {}", path.string(), std::strerror(errno));
}

}  // namespace

uint64_t Digest(std::span<const LocalFile> files) {
  return ReadChunks(files, [](int64_t, int64_t, std::string_view) {});
}

StoredFiles Upload(Generation& generation, std::span<const LocalFile> files,
                   const Progress& progress) {
  StoredFiles stored{.bucket = generation.NewBucket()};
  std::vector<int64_t> lengths(files.size());
  generation.Fill(stored.bucket + ".chunks", kChunksIndex, [&](const auto& add) {
    stored.digest = ReadChunks(files, [&](int64_t file, int64_t number, std::string_view bytes) {
      add(Document().Integer("files_id", file).Integer("n", number).Binary("data", bytes));
      lengths[file] += std::ssize(bytes);
      stored.bytes += std::ssize(bytes);
      progress(bytes.size());
    });
  });
  generation.Fill(stored.bucket + ".files", kFilesIndex, [&](const auto& add) {
    for (int64_t i = 0; i < std::ssize(files); ++i) {
      add(Document()
              .Integer("_id", i)
              .Text("filename", files[i].name)
              .Integer("length", lengths[i])
              .Integer("chunkSize", kChunkBytes)
              .Date("uploadDate", std::time(nullptr) * 1000));
    }
  });
  return stored;
}

fs::path PathBelow(const fs::path& folder, std::string_view name) {
  const auto is_unsafe = [](std::string_view step) {
    return step.empty() || step == "." || step == ".." || step.find('\0') != std::string_view::npos;
  };
  if (std::ranges::any_of(Split(name, '/'), is_unsafe))
    throw Error("a stored file is named '{}', which could lead out of its folder", name);
  return folder / name;
}

void Download(mongo::Connection& connection, const std::string& database, const StoredFiles& stored,
              const fs::path& folder) {
  const auto damaged = [&] {
    return Error("files of {} are missing or changed; import it again with --overwrite", database);
  };
  std::vector<LocalFile> files;
  connection.Find({database, stored.bucket + ".files"}, {}, Document().Integer("_id", 1),
                  [&](const Field& file) {
                    const std::string name = file["filename"].Text();
                    files.push_back({name, PathBelow(folder, name)});
                  });
  for (const LocalFile& file : files) {
    fs::create_directories(file.path.parent_path());
    WriteFile(file.path, "");
  }
  connection.Find({database, stored.bucket + ".chunks"}, {},
                  Document().Integer("files_id", 1).Integer("n", 1), [&](const Field& chunk) {
                    const auto id = static_cast<size_t>(chunk["files_id"].integer);
                    if (id >= files.size()) throw damaged();
                    Append(files[id].path, chunk["data"].bytes);
                  });
  if (files.empty() || Digest(files) != stored.digest) throw damaged();
}

}  // namespace ridge::team
