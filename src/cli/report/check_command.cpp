#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report/report_output.hpp"
#include "cli/report/workload_options.hpp"

namespace ridge {
namespace {

constexpr int kRegression = 3;

void RequireTimelines(const std::vector<ReportInput>& inputs) {
  for (const ReportInput& input : inputs) {
    if (input.workload->timeline) continue;
    throw Error(
        "--on wall needs timelines, and {} has none; record the runs with ridge profile or ridge "
        "trace",
        input.workload->source.string());
  }
}

std::string_view WhyUndecided(const Comparison& comparison) {
  if (comparison.on == DecidingTime::kWall)
    return "the wall time could not be judged; record a longer or steadier main phase";
  const Speedup& total = comparison.total.speedup;
  if (std::isnan(total.low) || total.is_spread_assumed)
    return "no kernel could be judged; record more timed launches of each, at least 3";
  if (comparison.baseline_count > 1)
    return "the GPU time could not be judged, as the runs vary too much; record more or longer "
           "ones";
  return "the GPU time could not be judged, as a few launches make the difference; record more, or "
         "leave out a warm-up with --launches";
}

class CheckCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("--max-slowdown", threshold_, "PERCENT",
                 "The slowdown that counts as a regression (default 3)");
    options.Choice("--on", on_, {kDecidingTimeNames.begin(), kDecidingTimeNames.end()},
                   "The time that decides: of the selected kernels, or of the main phase");
    workloads_.Declare(options);
    output_.Declare(options, {"stdout", "txt", "json", "md"});
    options.Footer(
        "The last -p is the new run. The others are baselines, and several give the noise between "
        "runs. Exits 3 if it is slower, and 1 if it cannot be judged.");
  }

  int Run(const Invocation& invocation) override {
    if (workloads_.Paths().size() < 2)
      throw UsageError("check takes at least two workloads: -p BASE [-p BASE...] -p NEW");
    const double threshold = Threshold();
    workloads_.Prepare(invocation);
    output_.Check(workloads_.Paths(), View::kVerdict);
    const MetricOptions options{.block_tokens = {std::to_string(kFindingsBlock)},
                                .normalization = workloads_.GetNormalization(),
                                .is_instant = true};
    const DecidingTime on = on_ == "wall" ? DecidingTime::kWall : DecidingTime::kGpu;
    const std::vector<ReportInput> inputs =
        workloads_.Open(invocation.catalog, options.block_tokens);
    if (on == DecidingTime::kWall) RequireTimelines(inputs);
    const Report report = MakeCheckReport(invocation.catalog, inputs, options, threshold, on);
    output_.Write(report, {}, View::kVerdict, invocation);

    const Verdict verdict = OverallVerdict(report.comparisons.front());
    if (verdict == Verdict::kUndecided) throw Error("{}", WhyUndecided(report.comparisons.front()));
    return verdict == Verdict::kSlower ? kRegression : 0;
  }

 private:
  [[nodiscard]] double Threshold() const {
    if (threshold_.empty()) return kDefaultThresholdPercent;
    const std::optional<double> percent =
        ParseNumber(std::string_view(threshold_).substr(0, threshold_.find('%')));
    if (!(percent >= 0))
      throw UsageError("--max-slowdown takes a percentage, not '{}'", threshold_);
    return *percent;
  }

  std::string threshold_;
  std::string on_{kDecidingTimeNames.front()};
  WorkloadOptions workloads_;
  ReportOutput output_;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace ridge
