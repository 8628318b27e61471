#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "store/timer/sharing.hpp"

namespace ridge::timer {

// Some bursts, cut up by the work that ran in each of their samples.
struct Pieces {
  // Work that some sample overlaps. The first stands for all gaps.
  struct Item {
    Work work;
    uint32_t kind = 0;  // Numbered from 0 among these items.
    double sampled_ns = 0;
    double mixed_ns = 0;       // That, in samples that are to some part other work's.
    double concurrent_ns = 0;  // That, while other work ran.
    double apart_ns = 0;       // That, in samples in which no work ran beside other work.
    double unparted_ns = 0;    // That, while work ran that is hardly ever alone.
    bool is_interrupted = false;
    bool is_beside_unknown = false;
  };
  struct Piece {
    uint32_t item = 0;
    double length_ns = 0;
  };
  struct Sample {
    const record::Burst* burst = nullptr;
    size_t number = 0;
    size_t first_piece = 0;
    size_t piece_count = 0;
  };

  Pieces(std::span<const FittedBurst> bursts, const WorkList& work);

  [[nodiscard]] std::span<const Piece> Of(const Sample& sample) const {
    return std::span(pieces).subspan(sample.first_piece, sample.piece_count);
  }

  std::vector<Item> items;
  std::vector<uint32_t> kinds;  // Work::kind of each.
  std::vector<Piece> pieces;
  std::vector<Sample>
      samples;  // Without those in which the GPU went back and forth between contexts.
};

}  // namespace ridge::timer
