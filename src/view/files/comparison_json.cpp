#include "view/files/comparison_json.hpp"

namespace ridge {
namespace {

void WriteSpeedup(const Speedup& speedup, JsonWriter& json) {
  json.Member("verdict", Name(speedup.verdict));
  json.Key("speedup").Object([&] {
    json.Member("value", speedup.value);
    json.Member("low", speedup.low);
    json.Member("high", speedup.high);
  });
}

}  // namespace

void WriteJudgement(const KernelPair& pair, JsonWriter& json) {
  json.Member("paired_by", Name(pair.rule));
  WriteSpeedup(pair.speedup, json);
}

}  // namespace ridge
