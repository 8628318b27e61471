#include "view/files/json_parts.hpp"

namespace ridge {
namespace {

void WriteLoad(const Load& load, JsonWriter& json) {
  if (!std::isnan(load.percent)) {
    json.Member("percent_of_peak", load.percent);
    json.Member("unit", load.unit);
    json.Member("metric", load.metric);
  }
  WriteDoubts(load.missing, load.estimate, json);
}

void WriteRanks(const RankBalance& balance, JsonWriter& json) {
  json.Member("count", balance.ranks.size());
  json.Member("slowest", balance.ranks.front().rank);
  json.Member("mean_ns", balance.mean_ns);
  json.Member("imbalance_percent", balance.ImbalancePercent());
  json.Key("times").Objects(balance.ranks, [&](const RankTime& rank) {
    json.Member("rank", rank.rank);
    json.Member("count", rank.count);
    json.Member("total_ns", rank.total_ns);
    WriteEstimate(EstimateOfTimes(rank.count, rank.gaps), json);
  });
}

}  // namespace

void WriteDoubts(std::optional<Missing> missing, const std::optional<Estimate>& estimate,
                 JsonWriter& json) {
  if (missing) json.Member("missing", Name(*missing));
  WriteEstimate(estimate, json);
}

void WriteEstimate(const std::optional<Estimate>& estimate, JsonWriter& json,
                   std::string_view key) {
  if (!estimate) return;
  json.Key(key).Object([&] {
    json.Member("method", "rotation");
    json.Member("samples", estimate->samples);
    json.Member("spread", estimate->spread);
    json.Member("coverage", estimate->coverage);
    json.Member("time_coverage", estimate->time_coverage);
  });
}

void WriteTimesAndLimit(const Subject& subject, JsonWriter& json) {
  const Timing& timing = subject.timing;
  json.Member("count", timing.count);
  json.Member("total_ns", timing.total_ns);
  json.Member("mean_ns", timing.mean_ns);
  json.Member("median_ns", timing.median_ns);
  json.Member("min_ns", timing.min_ns);
  json.Member("max_ns", timing.max_ns);
  json.Member("percent", subject.percent);
  if (std::isnan(timing.total_ns)) json.Member("missing", Name(Missing::kNoDuration));
  WriteEstimate(timing.estimate, json);
  WriteEstimate(subject.percent_estimate, json, "percent_estimate");
  if (subject.is_detailed) {
    const Bottleneck& bottleneck = subject.bottleneck;
    json.Key("bottleneck").Object([&] {
      json.Member("limit", Name(bottleneck.limit));
      json.Member("saturated", bottleneck.is_saturated);
      json.Key("compute").Object([&] { WriteLoad(bottleneck.compute, json); });
      json.Key("memory").Object([&] { WriteLoad(bottleneck.memory, json); });
    });
  }
}

void WriteSpreadOfTimes(const Analysis& analysis, JsonWriter& json) {
  json.Key("histogram").Objects(analysis.histogram, [&](const HistogramBin& bin) {
    json.Member("from_ns", bin.from_ns);
    json.Member("to_ns", bin.to_ns);
    json.Member("count", bin.count);
    json.Member("total_ns", bin.total_ns);
  });
  if (!analysis.histogram.empty())
    WriteEstimate(analysis.timing.estimate, json, "histogram_estimate");
  if (!analysis.rank_balance.ranks.empty()) {
    json.Key("ranks").Object([&] { WriteRanks(analysis.rank_balance, json); });
  }
}

void WriteNotes(const std::vector<Note>& notes, JsonWriter& json) {
  json.Key("notes").Objects(notes, [&](const Note& note) {
    json.Member("code", note.code);
    json.Member("message", note.message);
  });
}

}  // namespace ridge
