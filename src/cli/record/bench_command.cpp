#include "base/error.hpp"
#include "base/terminal.hpp"
#include "cli/command.hpp"
#include "cli/record/ceilings_output.hpp"
#include "roof/benchmark.hpp"

namespace ridge {
namespace {

class BenchCommand : public Command {
 public:
  void Declare(Options& options) override {
    options.Integer("--device", device_, 0, kHighestDevice,
                    "The GPU, as CUDA or HIP numbers the visible ones; by default 0");
    options.Choice("--output-format", format_, {"txt", "json"}, "What to print");
    options.Flag("--cached", cached_,
                 "Show the last result if the GPU, its settings and the driver are the same");
    options.Flag("--assume-idle", request_.assume_idle,
                 "Measure even if the driver cannot tell whether the GPU is busy");
  }

  int Run(const Invocation& invocation) override {
    if (!invocation.program.empty()) throw UsageError("bench runs no program; see ridge profile");
    request_.device = device_.value_or(0);
    if (cached_) request_.source = roof::Source::kCacheFirst;
    const roof::Ceilings result = roof::FindCeilings(request_);
    PrintOutput((format_ == "json" ? CeilingsJson : CeilingsText)(request_.device, result));
    return 0;
  }

 private:
  std::optional<int> device_;
  std::string format_ = "txt";
  bool cached_ = false;
  roof::Request request_;
};

}  // namespace

std::unique_ptr<Command> MakeBenchCommand() { return std::make_unique<BenchCommand>(); }

}  // namespace ridge
