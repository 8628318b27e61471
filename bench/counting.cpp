// Scores the counting policy and the launch classifier against their targets: see docs/counting.md.
// Usage: counting RECORDINGS [--streams]

#include <cstdio>
#include <exception>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "counting_replay/score.hpp"

namespace ridge::test {
namespace {

// Error and added time may be no higher, and the two shares no lower.
const std::map<std::string, Score> kTargets = {
    {"held out", {5.85, 72.1, 0, 0}},  // As it runs no policy, it has no summary or time.
    {"recorded, CUDA", {0.4, 90, 95, 17}},     {"recorded, ROCm", {4.2, 93.2, 95.7, 2.1}},
    {"synthetic, CUDA", {1.2, 68, 83.4, 2.3}}, {"synthetic, ROCm", {5.24, 78, 84.4, 0.218}},
};

// By group and stream, the scores of its runs.
using Scores = std::map<std::string, std::map<std::string, std::vector<Score>>>;

void AddRuns(Scores& scores, const std::string& origin, const Stream& stream, double slowness) {
  auto& cuda = scores[origin + ", CUDA"];
  cuda[stream.name].push_back(ScoreOf(stream, {BackEnd::kCuda, slowness}));
  cuda[stream.name + ", no replay"].push_back(ScoreOf(stream, {BackEnd::kCudaNoReplay, slowness}));
}

Scores ScoreAll(const std::filesystem::path& recordings) {
  Scores scores;
  for (const char* name : {"decode", "resnet"}) {
    scores["held out"][name] = {HeldOutScoreOf(RecordedProfile(recordings / name))};
    const Stream profile = StreamOfProfile(recordings / name);
    for (const double slowness : {0.7, 1.0, 1.5}) AddRuns(scores, "recorded", profile, slowness);
    const Stream trace = StreamOfTrace(recordings / (name + std::string("-trace")));
    for (const Stream* stream : {&profile, &trace})
      scores["recorded, ROCm"][stream->name] = {ScoreOf(*stream, {BackEnd::kRocm})};
  }
  uint32_t seed = 0;
  for (const double slowness : {0.7, 0.85, 1.0, 1.2, 1.5}) {
    for (const Stream& stream : SyntheticStreams(++seed)) {
      AddRuns(scores, "synthetic", stream, slowness);
      scores["synthetic, ROCm"][stream.name].push_back(ScoreOf(stream, {BackEnd::kRocm, slowness}));
    }
  }
  return scores;
}

void Print(const std::string& name, const Score& score, const char* verdict) {
  std::printf("%-64s %7.3f %9.2f %8.2f %8.3f  %s\n", name.c_str(), score.error, score.complete,
              score.summary, score.added_s, verdict);
}

bool Report(const Scores& scores, bool lists_streams) {
  std::printf("%-64s error %% complete %% summary %% added s\n", "");
  bool all_met = true;
  for (const auto& [group, streams] : scores) {
    std::vector<Score> means;
    for (const auto& [name, runs] : streams) {
      means.push_back(MeanOf(runs));
      if (lists_streams) Print(std::string(group).append(": ").append(name), means.back(), "");
    }
    const Score score = MeanOf(means);
    const Score& target = kTargets.at(group);
    const bool is_met = score.error <= target.error && score.complete >= target.complete &&
                        score.summary >= target.summary && score.added_s <= target.added_s;
    Print(group, score, is_met ? "met" : "MISSED");
    all_met = all_met && is_met;
  }
  return all_met;
}

}  // namespace
}  // namespace ridge::test

int main(int argc, char** argv) try {
  const bool lists_streams = argc == 3 && std::string_view(argv[2]) == "--streams";
  if (argc != 2 && !lists_streams) {
    std::fputs("Usage: counting RECORDINGS [--streams]\n", stderr);
    return 2;
  }
  return ridge::test::Report(ridge::test::ScoreAll(argv[1]), lists_streams) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "counting: %s\n", error.what());
  return 2;
}
