#include "cuda/timer/fitted_pass.hpp"

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace ridge::collector::cuda {
namespace {

// By what follows their last dot. CUPTI has sets that are made to fit one pass, with names such as
// "TPC.TriageCompute.sm__cycles_active". Those come first.
using BaseNames = std::map<std::string, std::vector<std::string>, std::less<>>;

BaseNames ListBaseNames(const CounterList& list) {
  const CounterList::Host host = list.MakeHost();
  BaseNames names;
  for (const CUpti_MetricType type : {CUPTI_METRIC_TYPE_COUNTER, CUPTI_METRIC_TYPE_THROUGHPUT}) {
    auto get = RIDGE_CUPTI_PARAMS(Profiler_Host_GetBaseMetrics, .pHostObject = host.get(),
                                  .metricType = type);
    list.cupti.Check(list.cupti.cuptiProfilerHostGetBaseMetrics(&get), "list the counters");
    for (const std::string_view name : std::span(get.ppMetricNames, get.numMetrics)) {
      const size_t dot = name.rfind('.');
      std::vector<std::string>& forms = names[std::string(name.substr(dot + 1))];
      forms.emplace(dot == std::string_view::npos ? forms.end() : forms.begin(), name);
    }
  }
  return names;
}

std::vector<std::string> FullNamesOf(const record::TimerCounter& counter, const BaseNames& names) {
  const size_t dot = std::min(counter.name.find('.'), counter.name.size());
  std::vector<std::string> spellings = counter.spellings;
  if (spellings.empty()) spellings = {counter.name.substr(0, dot)};
  std::vector<std::string> full;
  for (const std::string& spelling : spellings) {
    const auto found = names.find(spelling);
    if (found == names.end()) continue;
    for (const std::string& form : found->second) full.push_back(form + counter.name.substr(dot));
  }
  return full;
}

}  // namespace

CounterNames NamesOf(const record::TimerPass& fitted) {
  CounterNames names;
  for (const record::TimerCounter& counter : fitted.counters)
    names.push_back(counter.spellings.front().c_str());
  return names;
}

record::TimerPass FitPass(const CounterList& list, const record::TimerPass& wanted) {
  const BaseNames names = ListBaseNames(list);
  record::TimerPass pass{.counts_cycles = list.chip.starts_with("TU") || list.chip == "GA100"};
  // Asking about a whole pass takes 20 ms, so first try if the best name of each will do.
  for (const bool checks_each : {false, true}) {
    pass.counters.clear();
    for (const record::TimerCounter& counter : wanted.counters) {
      for (const std::string& name : FullNamesOf(counter, names)) {
        if (list.CountRuns({name.c_str()}) != 1) continue;
        pass.counters.push_back({counter.name, {name}});
        if (!checks_each || list.CountRuns(NamesOf(pass)) == 1) break;
        pass.counters.pop_back();
      }
    }
    if (list.CountRuns(NamesOf(pass)) == 1) break;
  }
  return pass;
}

}  // namespace ridge::collector::cuda
