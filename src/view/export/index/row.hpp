#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/scratch_file.hpp"
#include "store/timeline/timeline.hpp"
#include "view/export/index/entries.hpp"

namespace ridge::index {

// Entries that follow each other without overlap, at every zoom. At zoom Z, time is cut into cells
// of 2^Z ns, and neighbours that begin in one cell and are shorter than it are merged. Each block
// of entries is stored at those zooms that shrink it to a quarter, so that a query reads at most
// four times what it returns.
template <typename Entry>
class Row {
 public:
  static constexpr int kExact = -1;  // The zoom at which nothing is merged.

  void Add(const Entry& entry, ScratchFile& file);
  // Call it after the last Add.
  void Seal(ScratchFile& file);

  // The entries that meet `window`, and before them the last one that does not, if there is one.
  // It gives up soon after it has `most`.
  [[nodiscard]] std::vector<Entry> Read(const ScratchFile& file, const timeline::Window& window,
                                        int zoom, size_t most = SIZE_MAX) const;
  // Only for slices: the events with that flow.
  [[nodiscard]] std::vector<Entry> WithFlow(const ScratchFile& file, uint64_t flow) const;

 private:
  struct Level {
    int zoom = kExact;
    uint32_t size = 0;
    uint64_t place = 0;
  };
  struct Block {
    timeline::Window span;
    uint64_t lowest_flow = UINT64_MAX;
    uint64_t highest_flow = 0;
    std::vector<Level> levels;  // The finest first.
  };

  std::vector<Block> blocks_;
  std::string open_;  // The entries of the next block.
  size_t open_count_ = 0;
  Entry previous_;
};

}  // namespace ridge::index
