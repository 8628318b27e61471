#include "cli/record/profile_roofline.hpp"

#include <algorithm>

#include "base/error.hpp"
#include "base/file.hpp"
#include "base/job_rank.hpp"
#include "base/terminal.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "cli/record/ceilings_output.hpp"
#include "cli/record/profile_dialogue.hpp"
#include "cli/report/report_output.hpp"
#include "collect/backends/cuda/cuda_backend.hpp"
#include "collect/job/destination.hpp"
#include "collect/job/workload_ceilings.hpp"
#include "import/amd/roofline_csv.hpp"
#include "metrics/chip_facts.hpp"
#include "store/native/layout.hpp"
#include "store/native/native.hpp"
#include "view/export/roofline_table.hpp"

namespace ridge {
namespace fs = std::filesystem;
namespace {

void Tell(const Invocation& invocation, std::string_view message) {
  if (!invocation.quiet) Say(message);
}

bool CollectsRoofline(const ProfileRequest& request) {
  if (request.blocks.empty())
    return !request.no_counters && !request.passive && request.counter_file.empty();
  return std::ranges::any_of(request.blocks, [](const std::string& token) {
    return token == "4" || token.starts_with("4.") || ToLower(token).starts_with("roof");
  });
}

// As a profile on this GPU would name its folder.
std::string ModelOf(const Catalog& catalog, const Device& device) {
  if (device.api == GpuApi::kCuda) {
    return collect::CudaBackend().DeviceToProfile({device.id}).model;
  }
  return FolderNameOf(catalog, device);
}

fs::path BenchFolder(const Catalog& catalog, const ProfileRequest& request, const Device& device) {
  const std::string& pattern = request.output_directory;
  if (pattern.empty()) return fs::path("workloads") / request.name / ModelOf(catalog, device);
  const bool needs_model = pattern.find("%gpumodel%") != std::string::npos;
  return collect::ExpandPlaceholders(pattern, needs_model ? ModelOf(catalog, device) : "",
                                     RankFromEnvironment());
}

void StoreInWorkload(const roof::Ceilings& measured, const fs::path& workload, bool overwrite) {
  const auto claim = collect::ClaimWorkload(workload, {.rank = 0, .size = 1});
  const fs::path rank_folder = native::RankFolder(workload, 0);
  if (native::RunFolders(rank_folder).empty()) {
    throw Error("{} holds no run of ridge profile to add ceilings to", workload.string());
  }
  const native::RecordedRun first_run = native::ReadRun(native::RunFolders(rank_folder).front());
  if (collect::HasCeilings(first_run) && !overwrite) {
    throw Error("{} already has ceilings; pass --overwrite to replace them", workload.string());
  }
  collect::StoreCeilings(measured, first_run, rank_folder);
}

}  // namespace

void ProfileRoofline::Declare(Options& options) {
  choice_.Declare(options);
  options.Flag("--no-roof", no_roof_, "Measure no ceilings and draw no roofline");
  options.Flag("--roof-only", roof_only_, "Collect only what the roofline needs");
  options.Flag("--bench-only", bench_only_, "Run no program: only measure and store the ceilings");
  options.Integer("--device", device_, -1, kHighestDevice,
                  "The GPU to measure; by default the one the program used");
}

void ProfileRoofline::Apply(ProfileRequest& request) {
  const bool chooses_counters = !request.blocks.empty() || request.no_counters || request.passive;
  if (no_roof_ + roof_only_ + bench_only_ > 1) {
    throw UsageError("give only one of --no-roof, --roof-only and --bench-only");
  }
  if ((roof_only_ || bench_only_) && chooses_counters) {
    throw UsageError("{} does not go with -b, --set, --passive or --no-counters",
                     roof_only_ ? "--roof-only" : "--bench-only");
  }
  if (bench_only_ && !request.run.command.empty())
    throw UsageError("--bench-only takes no program");
  if (bench_only_ && request.name.empty() && request.output_directory.empty()) {
    throw UsageError("--bench-only needs -n or --output-directory; ridge bench only prints");
  }
  drawing_ = choice_.Get();
  if (device_ == -1) device_.reset();  // rocprof-compute's "all".
  if (roof_only_) {
    request.blocks = {"4"};
    request.leaves_choice = false;
  }
  no_roof_ = no_roof_ || !(CollectsRoofline(request) || IsAskedFor());
}

int ProfileRoofline::RunBenchOnly(const Invocation& invocation,
                                  const ProfileRequest& request) const {
  const int id = device_.value_or(0);
  const roof::Ceilings measured = collect::FindCeilingsApart({.device = id});
  const Device device = collect::DeviceWithCeilings(measured, id);
  fs::path place = BenchFolder(invocation.catalog, request, device);
  if (IsNativeWorkload(place)) {
    StoreInWorkload(measured, place, request.overwrite);
  } else {
    place /= kRooflineCsv;
    WriteClaim(place).Publish(request.overwrite ? IfExists::kReplace : IfExists::kRefuse,
                              [&](const fs::path& file) { WriteRooflineCsv(device, file); });
  }
  PrintOutput(CeilingsText(id, measured));
  Tell(invocation, Format("stored the ceilings in {}", place.string()));
  return 0;
}

void ProfileRoofline::AddCeilings(const Invocation& invocation,
                                  const std::vector<native::RecordedRun>& runs,
                                  const fs::path& rank_folder, int status) const {
  if (no_roof_ || runs.empty() || collect::HasCeilings(runs[0])) return;
  // A job's other ranks may still be at work, and after a failure the user wants the prompt back.
  const bool may_measure = status == 0 && (!RankFromEnvironment() || roof_only_ || device_);
  try {
    const roof::Ceilings found = collect::FindCeilingsApart(
        {.device = device_.value_or(collect::GpuOf(runs[0])),
         .source = may_measure ? roof::Source::kCacheFirst : roof::Source::kCacheOnly,
         .before_measuring = [&] {
           Tell(invocation, "measuring this GPU's ceilings, once; --no-roof skips it");
         }});
    if (!found.ceilings.empty()) collect::StoreCeilings(found, runs[0], rank_folder);
  } catch (const std::exception& error) {
    Tell(invocation, Format("the roofline has the data sheet's ceilings: {}", error.what()));
  }
}

void ProfileRoofline::Draw(const Invocation& invocation, const fs::path& workload) const {
  // It would read every launch of every rank.
  const std::optional<JobRank> rank = RankFromEnvironment();
  if (no_roof_ || (rank && rank->size != 1 && !IsAskedFor())) return;
  try {
    WriteRooflineSvg(invocation, workload, drawing_, workload / native::kRooflinePicture);
  } catch (const Error& error) {
    Tell(invocation, Format("the roofline is not drawn: {}", error.what()));
  }
}

}  // namespace ridge
