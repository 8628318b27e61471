#include "team/raw_files.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <ctime>
#include <fstream>

#include "base/file.hpp"
#include "base/text.hpp"
#include "record/hash.hpp"
#include "team/mongo/bulk_insert.hpp"

// The driver's GridFS functions wait for the server after every chunk and every file, and a large
// job has thousands of small files. So the two collections are written here, in batches.
namespace ridge::team {
namespace fs = std::filesystem;
namespace {

using mongo::Document;
using mongo::Field;

constexpr size_t kChunkBytes = size_t{255} << 10;  // GridFS's default. Digests depend on it.

using ChunkVisitor = std::function<void(size_t file, int64_t number, std::string_view bytes)>;

// Returns the digest.
uint64_t ReadChunks(std::span<const LocalFile> files, const ChunkVisitor& visit) {
  uint64_t digest = 0;
  std::string buffer(kChunkBytes, '\0');
  for (size_t i = 0; i < files.size(); ++i) {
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

mongo::Namespace CreateIndexed(Generation& generation, const std::string& collection,
                               std::string_view index) {
  const mongo::Namespace place = generation.Claim(collection);
  const Document specification = Document::Parse(index);
  generation.Server().Write(
      place.database,
      Document().Text("createIndexes", collection).Array("indexes", {&specification, 1}));
  return place;
}

}  // namespace

uint64_t Digest(std::span<const LocalFile> files) {
  return ReadChunks(files, [](size_t, int64_t, std::string_view) {});
}

StoredFiles Upload(Generation& generation, std::span<const LocalFile> files, Progress& progress) {
  StoredFiles stored{.bucket = generation.NewBucket()};
  const mongo::Namespace chunks_place = CreateIndexed(
      generation, stored.bucket + ".chunks",
      R"({"key": {"files_id": 1, "n": 1}, "name": "files_id_1_n_1", "unique": true})");
  mongo::BulkInsert chunks(generation.Server(), chunks_place);
  std::vector<int64_t> lengths(files.size());
  stored.digest = ReadChunks(files, [&](size_t file, int64_t number, std::string_view bytes) {
    Document chunk;
    chunk.Integer("files_id", static_cast<int64_t>(file))
        .Integer("n", number)
        .Binary("data", bytes);
    chunks.Add(std::move(chunk));
    lengths[file] += std::ssize(bytes);
    stored.bytes += std::ssize(bytes);
    progress.Advance(static_cast<double>(bytes.size()));
  });
  generation.Claim(chunks_place.collection, chunks.Finish());

  const mongo::Namespace files_place = CreateIndexed(
      generation, stored.bucket + ".files",
      R"({"key": {"filename": 1, "uploadDate": 1}, "name": "filename_1_uploadDate_1"})");
  mongo::BulkInsert descriptions(generation.Server(), files_place);
  for (size_t i = 0; i < files.size(); ++i) {
    Document description;
    description.Integer("_id", static_cast<int64_t>(i))
        .Text("filename", files[i].name)
        .Integer("length", lengths[i])
        .Integer("chunkSize", kChunkBytes)
        .Date("uploadDate", std::time(nullptr) * 1000);
    descriptions.Add(std::move(description));
  }
  generation.Claim(files_place.collection, descriptions.Finish());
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
