#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/report_output.hpp"
#include "cli/workload_options.hpp"

namespace ridge {
namespace {

constexpr int kRegression = 3;

class CheckCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Text("--max-slowdown", threshold_, "PERCENT",
                 "The slowdown that counts as a regression (default 3)");
    workloads_.Declare(options);
    output_.Declare(options, {"stdout", "txt", "json", "md"});
    options.Footer(
        "Exits 3 if a kernel with at least 1% of the time is slower, and 1 if none could "
        "be judged.");
  }

  int Run(const Invocation& invocation) override {
    if (workloads_.Paths().size() != 2)
      throw UsageError("check takes two workloads: -p BASE -p NEW");
    const double threshold = Threshold();
    workloads_.Locate(*invocation.database);
    output_.Check(workloads_.Paths(), View::kVerdict);
    const MetricOptions options{.block_tokens = {std::to_string(kFindingsBlock)},
                                .normalization = workloads_.GetNormalization(),
                                .is_instant = true};
    const Report report =
        MakeReport(invocation.catalog, workloads_.Open(invocation.catalog, options.block_tokens),
                   options, kDefaultTopCount, threshold);
    output_.Write(report, {}, View::kVerdict, invocation);

    const Verdict verdict =
        OverallVerdict(report.workloads[0], report.workloads[1], report.comparisons.front());
    if (verdict == Verdict::kUndecided) {
      throw Error("no kernel could be judged; record more timed launches of each, at least 3");
    }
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
  WorkloadOptions workloads_;
  ReportOutput output_;
};

}  // namespace

std::unique_ptr<Command> MakeCheckCommand() { return std::make_unique<CheckCommand>(); }

}  // namespace ridge
