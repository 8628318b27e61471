#include <cmath>
#include <functional>
#include <random>

#include "counting_replay/streams.hpp"

namespace ridge::test {
namespace {

class Maker {
 public:
  explicit Maker(uint32_t seed) : random_(seed) {}

  // From -1 to 1, and mostly near 0. The library's distributions differ between systems.
  double Noise() { return Uniform() - Uniform(); }
  double Uniform() { return static_cast<double>(random_()) / std::mt19937::max(); }
  uint64_t Seed() { return random_(); }

  // A unit of work takes 20 ns. One launch in 200 is slowed by half.
  TrueLaunch& Launch(uint32_t kernel, double work, uint64_t arguments = 0, uint64_t buffers = 0) {
    const auto time = [&] {
      return (1200 + 20 * work) * (Uniform() < 0.005 ? 1.5 : 1 + 0.03 * Noise()) + 300 * Uniform();
    };
    return streams_.back().launches.emplace_back(
        TrueLaunch{kernel, 0, arguments, buffers, work, 8192 * work, time(), time() + 1400});
  }

  void Add(const char* name, int turns, const std::function<void(int turn)>& body,
           double host_ns = 5000) {
    streams_.push_back({.name = name, .host_ns = host_ns});
    for (int turn = 0; turn < turns; ++turn) body(turn);
  }

  std::vector<Stream> Take() { return std::move(streams_); }

 private:
  std::mt19937 random_;
  std::vector<Stream> streams_;
};

// 30 set-up kernels, then steps of 8 layers with 40 launches each, and an optimiser. A product has
// three sizes under one name and polls, and a third of the other kernels have padding for
// arguments.
void TrainingStep(Maker& make, int step) {
  for (uint32_t kernel = 100; step == 0 && kernel < 130; ++kernel) make.Launch(kernel, 50 + kernel);
  for (uint32_t layer = 0; layer < 8; ++layer) {
    for (uint32_t place = 0; place < 40; ++place) {
      if (place % 4 == 0) {
        const uint32_t size = 1 + place % 3;
        TrueLaunch& product = make.Launch(40 + place % 8, 2500 * size, size, 40 * layer + place);
        product.instructions *= 1 + 0.0003 * make.Noise();
        product.is_product = true;
      } else {
        const double work = 20 * std::pow(1.6, place % 11);
        make.Launch(place, work, place % 3 == 0 ? make.Seed() : 0, 40 * layer + place);
      }
    }
  }
  for (uint32_t kernel = 50; kernel < 55; ++kernel) make.Launch(kernel, 4000, step);
}

void AddWholePrograms(Maker& make) {
  make.Add(
      "training", 100, [&](int step) { TrainingStep(make, step); }, 20'000);
  make.Add(
      "short training", 8, [&](int step) { TrainingStep(make, step); }, 20'000);
  make.Add(
      "3 steps of training", 3, [&](int step) { TrainingStep(make, step); }, 20'000);
  make.Add("128 kernels", 40 * 128,
           [&](int i) { make.Launch(i % 128, 1000 + 100 * (i % 128 % 3)); });
  make.Add(
      "phases in a large loop", 200 * 40,
      [&](int i) { make.Launch(i % 40, i % 40 > 0    ? 500
                                       : i < 60 * 40 ? 5000
                                                     : 15'000); }, 200'000);
  make.Add("seeds, then 8 kernels once", 208,
           [&](int i) { i < 200 ? make.Launch(0, 100, make.Seed()) : make.Launch(i - 199, 9000); });
  make.Add("a new shape at every turn", 60 * 21, [&](int i) {
    make.Launch(i % 21, i % 21 == 0 ? 1 : 20'000).shape = i % 21 == 0 ? i : 0;
  });
  make.Add("set-up, then a loop", 120,
           [&](int i) { make.Launch(std::min(i, 20), i < 20 ? 50 : 3000); });
  make.Add("12 kernels, 3 turns", 36, [&](int i) { make.Launch(i % 12, 1000 * (1 + i % 12)); });
  make.Add("10 kernels once", 10, [&](int i) { make.Launch(i, 1000 * (1 + i)); });
  make.Add("fills, then products once", 62, [&](int i) {
    if (i < 60) make.Launch(i % 4, 200, make.Seed(), i);
    if (i >= 60) make.Launch(i, 200'000).is_product = true;
  });
}

// Launches of one kernel and shape.
void AddAwkwardPatterns(Maker& make) {
  make.Add("sizes 1% apart", 240, [&](int i) { make.Launch(0, 1000 + 10 * (i % 3), i % 3); });
  make.Add("strides", 600, [&](int i) { make.Launch(0, 1000, i % 3).work *= 1 + i % 3; });
  make.Add("strides in turn", 1000, [&](int i) {
    const int stride = 1 + i / 200;
    make.Launch(0, 1000, stride).work *= stride;
  });
  make.Add("seeds", 600, [&](int i) { make.Launch(0, i % 2 ? 3000 : 1000, make.Seed()); });
  make.Add(
      "data", 600, [&](int i) { make.Launch(0, i % 2 ? 3000 : 1000); }, 80'000);
  make.Add(
      "close data", 900, [&](int i) { make.Launch(0, i % 3 == 2 ? 1020 : 1000); }, 80'000);
  make.Add(
      "rare data", 2400, [&](int i) { make.Launch(0, i % 8 == 7 ? 5000 : 100); }, 80'000);
  make.Add("buffers", 600, [&](int) {
    const int which = make.Uniform() < 0.4;
    make.Launch(0, 1000 + 50 * which, 0, which);
  });
  make.Add(
      "phases", 800, [&](int i) { make.Launch(0, i < 400 ? 1000 : 3000); }, 1e6);
  make.Add(
      "growing", 600, [&](int i) { make.Launch(0, 1000 + 5 * i, i); }, 1e6);
  make.Add(
      "growing data", 600, [&](int i) { make.Launch(0, 1000 * std::pow(1.02, i % 60)); }, 1e6);
  make.Add("scan", 600, [&](int) { make.Launch(0, 2000).instructions *= 1 + 0.02 * make.Noise(); });
  make.Add("throttled", 600, [&](int) { make.Launch(0, 9000).duration_ns *= 1.4; });
  make.Add(
      "two streams", 4000,
      [&](int i) {
        TrueLaunch& launch = make.Launch(i % 2, 5000);
        launch.overlaps = i % 2 == 1;
        launch.duration_ns *= 1.1 + make.Uniform();
      },
      200'000);
  make.Add("data on two streams", 2000, [&](int i) {
    make.Launch(i % 2, make.Uniform() < 0.5 ? 5000 : 7500).overlaps = i % 2 == 1;
  });
}

}  // namespace

std::vector<Stream> SyntheticStreams(uint32_t seed) {
  Maker make(seed);
  AddWholePrograms(make);
  AddAwkwardPatterns(make);
  return make.Take();
}

}  // namespace ridge::test
