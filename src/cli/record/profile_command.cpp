#include <filesystem>

#include "base/error.hpp"
#include "base/job_rank.hpp"
#include "base/reorder.hpp"
#include "base/subprocess.hpp"
#include "base/terminal.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "cli/record/profile_dialogue.hpp"
#include "cli/record/profile_options.hpp"
#include "cli/record/profile_roofline.hpp"
#include "cli/record/recording_end.hpp"
#include "cli/report/report_output.hpp"
#include "collect/job/attach.hpp"
#include "collect/job/job.hpp"
#include "collect/plan/counter_choice.hpp"
#include "metrics/counter_needs.hpp"
#include "store/native/rank_totals.hpp"
#include "view/text/catalog_text.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

using collect::Backend;
using collect::Destination;
using collect::Job;

// What to read on a timer; nothing if there is none.
std::vector<record::TimerPass> TimerPassesOf(const ProfileRequest& request, const Catalog& catalog,
                                             const Backend& backend, const record::Device& device) {
  if (request.no_counters || !backend.Machine().has_timer) return {};
  return collect::TimerPassesFor(catalog, Device::Through(backend.Api(), device.arch));
}

// For what the request asks and `earlier` lacks.
collect::Planned PlanFor(const ProfileRequest& request, const Catalog& catalog,
                         const Backend& backend, const record::Device& device,
                         const record::Plan& earlier = {}) {
  if (request.no_counters || request.passive) return {};
  const Device kind = Device::Through(backend.Api(), device.arch);
  std::vector<collect::CounterGroup> groups;
  if (request.leaves_choice && !TimerPassesOf(request, catalog, backend, device).empty())
    groups = collect::GroupsForFocus(catalog, kind);
  if (request.counter_file.empty() || !request.blocks.empty())
    Append(groups, collect::GroupsForBlocks(catalog, kind, request.blocks));
  std::vector<collect::CounterGroup> named;
  if (!request.counter_file.empty())
    named = collect::GroupsFromFile(request.counter_file, kind.api);
  groups.insert(groups.end(), named.begin(), named.end());
  collect::DropPlanned(earlier, groups);
  if (groups.empty()) return {};

  collect::Planned planned = backend.Plan(catalog, device, groups);
  for (const collect::CounterGroup& group : named) {
    const auto unknown = std::ranges::find_first_of(group.counters, planned.unknown);
    if (unknown == group.counters.end()) continue;
    throw Error("{} names '{}', which {} does not have; write {}", request.counter_file, *unknown,
                kind.arch,
                kind.api == GpuApi::kRocm ? "hardware counters, as in SQ_WAVES or TCC_HIT_sum"
                                          : "CUPTI's full names, as in sm__cycles_elapsed.sum");
  }
  return planned;
}

record::Run RunOf(const ProfileRequest& request, collect::Planned planned) {
  record::Run run{.plan = std::move(planned.plan), .blocks = request.blocks};
  if (!planned.unknown.empty()) {
    run.notes.push_back(
        {"unknown_counters",
         Format("This GPU, or the installed CUPTI or ROCm, lacks {}, such as {}.",
                Count(planned.unknown.size(), "counter"), planned.unknown.front())});
  }
  return run;
}

fs::path ProgramOf(const ProfileRequest& request) {
  return fs::absolute(FindProgram(request.run.command.front()));
}

constexpr double kFocusBudgetSeconds = 2;

// One profile of one program.
class Profiling {
 public:
  Profiling(const Invocation& invocation, ProfileRequest request, const ProfileRoofline& roofline)
      : invocation_(invocation),
        roofline_(roofline),
        request_(std::move(request)),
        backend_(collect::ChooseBackend(request_.backend, invocation.catalog, ProgramOf(request_))),
        device_(backend_->DeviceToProfile(request_.settings.gpus)) {}

  int Run() {
    request_.settings.arch = device_.arch;
    if (request_.settings.replay == record::Replay::kAlways &&
        backend_->ReachOfRun() != collect::Reach::kReplay) {
      throw UsageError(
          "{}", backend_->Api() == GpuApi::kVulkan
                    ? "Vulkan cannot replay a dispatch; leave out --replay"
                    : "ROCm cannot replay a kernel; --replay application reruns the program");
    }
    std::optional<collect::PcSampling> sampling;
    if (request_.pc_sampling) sampling = request_.pc_sampling->For(device_.arch);
    const std::unique_ptr<Backend> sampler = sampling ? ChooseSampler(*sampling) : nullptr;
    // Before the folder is made, so that a mistake here leaves nothing behind.
    collect::Planned planned;
    if (!Extends()) planned = PlanFor(request_, invocation_.catalog, *backend_, device_);
    request_.settings.timer_passes =
        TimerPassesOf(request_, invocation_.catalog, *backend_, device_);
    is_timer_first_ = planned.plan.focus_passes > 0;
    if (is_timer_first_) request_.settings.counting_budget_s = kFocusBudgetSeconds;
    Destination destination = Claim(device_.model);
    if (!request_.no_code && !request_.passive)
      request_.settings.code_folder = destination.CodeFolder();
    Job job(*backend_, destination, request_.run, request_.settings, IsOneOfMany());
    if (request_.resume && !job.Runs().empty() && collect::JointPlan(job.Runs()).passes.empty())
      Say("no counting was asked of this workload, so no pass is missing; --append adds counters");
    int status = 0;
    if (!sampling || !request_.no_counters)
      status = request_.resume ? job.FillGaps() : Collect(job, std::move(planned));
    if (sampling && status == 0 && job.WhyEmpty().empty())
      status = job.Sample(sampler ? *sampler : *backend_, sampling->interval, request_.blocks);
    if (IsOneOfMany() && job.WhyEmpty().empty() && job.WhyIncomplete().empty()) {
      const Device kind = Device::Through(backend_->Api(), device_.arch);
      native::WriteRankTotals(destination.RankFolder(),
                              UsableCounters(invocation_.catalog, kind, {"topstats"}));
    }
    return Conclude(job, destination, status);
  }

 private:
  [[nodiscard]] bool Extends() const { return request_.resume || request_.append; }
  [[nodiscard]] bool IsOneOfMany() const { return rank_.value_or(kOnlyProcess).size != 1; }
  [[nodiscard]] bool CanRunAgain() const { return !IsOneOfMany() && !request_.attach_pid; }

  // Before any run, so that a ROCm that cannot sample costs none. Null on NVIDIA, where the
  // collector that counts also samples.
  [[nodiscard]] std::unique_ptr<Backend> ChooseSampler(const collect::PcSampling& sampling) const {
    collect::BackendChoice choice = request_.backend;
    choice.tool.sampling = sampling;
    if ((IsOneOfMany() || choice.tool.attachment) && !request_.no_counters) {
      throw UsageError("PC sampling takes a run of its own here; ask for it alone, with -b 21");
    }
    if (backend_->Api() != GpuApi::kRocm) return nullptr;
    std::unique_ptr<Backend> sampler = collect::ChooseBackend(choice, invocation_.catalog, {});
    static_cast<void>(sampler->DeviceToProfile(request_.settings.gpus));
    return sampler;
  }

  Destination Claim(const std::string& gpu_model) {
    using IfPresent = Destination::IfPresent;
    const IfPresent if_present = Extends()            ? IfPresent::kExtend
                                 : request_.overwrite ? IfPresent::kOverwrite
                                                      : IfPresent::kRefuse;
    const Place place = ChoosePlace(request_, gpu_model, if_present);
    if (place.has_made_up_name) made_up_name_ = place.name;
    return {place.folder, place.name, if_present, place.rank};
  }

  int Collect(Job& job, collect::Planned planned) const {
    if (request_.append) {
      planned = PlanFor(request_, invocation_.catalog, *backend_, device_,
                        collect::JointPlan(job.Runs()));
      if (planned.plan.passes.empty() && !IsOneOfMany()) {
        if (request_.pc_sampling) return 0;
        throw Error("the workload already has those counters; --resume fills in missing passes");
      }
    }
    const bool speaks = rank_.value_or(kOnlyProcess).rank == 0 && !invocation_.quiet;
    if (speaks && !backend_->Caveat().empty()) {
      Say(backend_->Caveat());
    } else if (speaks && request_.run.shows_progress) {
      Say(Format("profiling {} with {}", request_.run.command.front(),
                 is_timer_first_ || request_.passive
                     ? "counters on a timer"
                     : Count(planned.plan.passes.size(), "pass") + " of counters"));
    }
    record::Run run = RunOf(request_, std::move(planned));
    if (request_.passive && request_.settings.timer_passes.empty()) {
      run.notes.push_back({"no_samples",
                           "Launches were only timed: --passive needs a timer, which "
                           "only CUDA 12.6 and later have."});
    }
    const int status = job.Run(std::move(run));
    const bool must_rerun =
        request_.reruns_unasked || backend_->ReachOfRun() == collect::Reach::kOnePass;
    const bool reruns = must_rerun && status == 0 && CanRunAgain();
    return reruns && job.WhyEmpty().empty() && job.CurrentGaps().can_be_filled ? job.FillGaps()
                                                                               : status;
  }

  int Conclude(Job& job, Destination& destination, int status) const {
    const std::optional<fs::path> workload = Keep(job, destination, status);
    if (!workload) return status;
    // The benchmark would take the GPU from a program that goes on running.
    if (!request_.attach_pid && HasRoofline(job))
      roofline_.AddCeilings(invocation_, job.Runs(), destination.RankFolder(), status);
    Report(job, *workload, status);
    if (!job.WhyEmpty().empty() && status != 0)
      Say("the earlier runs are kept; --resume goes on from them");
    if (status != 0 || invocation_.quiet || request_.attach_pid) return status;
    if (request_.passive || (is_timer_first_ && !invocation_.verbose)) return 0;

    const collect::Gaps gaps = job.CurrentGaps();
    if (invocation_.verbose)
      Say(Format("{:.2f}% of GPU time has every pass", 100 * gaps.complete_share));
    if (is_timer_first_ || gaps.kernels.empty() || !gaps.can_be_filled) return 0;
    PrintDiagnostic(GapsText(gaps, made_up_name_, request_.run));
    if (IsOneOfMany() || request_.resume || !AskYesOrNo("Run it now?")) return 0;
    status = job.FillGaps();
    Report(job, *workload, status);
    return status;
  }

  // Vulkan counts no arithmetic.
  static bool HasRoofline(const Job& job) {
    return job.Runs().empty() || !job.Runs().front().IsOnlyVulkan();
  }

  void Report(const Job& job, const fs::path& workload, int status) const {
    if (HasRoofline(job)) roofline_.Draw(invocation_, workload);
    Summarize(invocation_, workload, status == 0);
    if (invocation_.quiet) return;
    Say(Format("for every metric, run: ridge analyze -p {} --all", ShellWord(workload.string())));
  }

  const Invocation& invocation_;
  const ProfileRoofline& roofline_;
  ProfileRequest request_;
  const std::unique_ptr<Backend> backend_;
  const record::Device& device_;
  const std::optional<JobRank> rank_ = RankFromEnvironment();
  std::string made_up_name_;
  bool is_timer_first_ = false;
};

int Describe(const Invocation& invocation, const ProfileRequest& request) {
  const fs::path program =
      request.dry_run && !request.run.command.empty() ? ProgramOf(request) : fs::path();
  const std::unique_ptr<Backend> backend =
      request.arch.empty() ? collect::ChooseBackend(request.backend, invocation.catalog, program)
                           : collect::BackendForArch(request.arch, program);
  const record::Device device{.arch = request.arch.empty()
                                          ? backend->DeviceToProfile(request.settings.gpus).arch
                                          : request.arch};
  const Device kind = Device::Through(backend->Api(), device.arch);
  if (!request.dry_run) {
    PrintOutput(MetricListText(invocation.catalog, kind, invocation.verbose));
    return 0;
  }
  PrintOutput(PlanText(device.arch, PlanFor(request, invocation.catalog, *backend, device)));
  PrintOutput(TimerPlanText(backend->FitTimerPasses(
      device, TimerPassesOf(request, invocation.catalog, *backend, device))));
  return 0;
}

// ROCm can enter a program that Ridge did not start. Each visit sees other launches, so one has to
// take all passes.
ProfileRequest AsAttachment(ProfileRequest request) {
  if (request.resume || request.append)
    throw UsageError("--attach-pid makes a new workload each time");
  // The link outlives a file that was rebuilt meanwhile.
  const fs::path link = Format("/proc/{}/exe", *request.attach_pid);
  std::error_code gone;
  const fs::path program = fs::canonical(link, gone);
  request.run.command = {gone ? link : program};
  request.backend.tool.rotates = true;
  request.backend.tool.attachment = {*request.attach_pid, request.attach_seconds};
  return request;
}

int Attach(const Invocation& invocation, const ProfileRequest& request,
           const ProfileRoofline& roofline) {
  if (!request.run.command.empty()) throw UsageError("--attach-pid takes no program");
  if (collect::CollectsOnAmd(invocation.catalog) &&
      !collect::WasStartedByRidge(*request.attach_pid)) {
    return Profiling(invocation, AsAttachment(request), roofline).Run();
  }
  if (!request.settings.kernels.empty() || !request.blocks.empty() || !request.name.empty() ||
      !request.output_directory.empty()) {
    Say("the workload, kernels and blocks stay those that the program was started with");
  }
  const fs::path workload =
      collect::RecordRunningProgram(*request.attach_pid, [&](const auto& runs) {
        if (!invocation.quiet && !request.attach_seconds) Say("recording; press Enter to stop");
        WaitForUser(request.attach_seconds, runs);
      });
  PrintSummary(invocation, workload);
  return 0;
}

class ProfileCommand : public Command {
 public:
  void Declare(Options& options) override {
    options_.Declare(options);
    roofline_.Declare(options);
    options.Footer("-d is short for --launches before numbers, and else for --output-directory.");
  }

  int Run(const Invocation& invocation) override {
    ProfileRequest request = options_.Request(invocation);
    if (request.list_sets) {
      PrintOutput(ProfileOptions::SetListText());
      return 0;
    }
    roofline_.Apply(request);
    if (roofline_.IsBenchOnly()) return roofline_.RunBenchOnly(invocation, request);
    if (request.attach_pid) return Attach(invocation, request, roofline_);
    if (request.dry_run || request.list_available_metrics) return Describe(invocation, request);
    if (request.run.command.empty()) {
      throw UsageError("name the program after --, as in: ridge profile -n test -- ./app");
    }
    if (RankFromEnvironment().value_or(kOnlyProcess).size != 1) request.backend.tool.rotates = true;
    return Profiling(invocation, std::move(request), roofline_).Run();
  }

 private:
  ProfileOptions options_;
  ProfileRoofline roofline_;
};

}  // namespace

std::unique_ptr<Command> MakeProfileCommand() { return std::make_unique<ProfileCommand>(); }

}  // namespace ridge
