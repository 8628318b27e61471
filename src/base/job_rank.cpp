#include "base/job_rank.hpp"

#include <array>
#include <cstdlib>
#include <limits>

#include "base/text.hpp"

namespace ridge {
namespace {

struct Variables {
  const char* rank;
  const char* size;
  std::array<const char*, 2> job{};
};

// The innermost launcher first: mpirun inside a batch job inherits the scheduler's variables, and
// they then describe the job script or the daemon of the node, not this process.
constexpr std::array kLaunchers = {
    Variables{"RANK", "WORLD_SIZE", {"TORCHELASTIC_RUN_ID", "MASTER_PORT"}},
    Variables{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", {"PMIX_NAMESPACE"}},
    Variables{"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
    Variables{"PMI_RANK", "PMI_SIZE", {"PMI_JOBID"}},
    Variables{"PALS_RANKID", "PALS_WORLD_SIZE", {"PALS_APID"}},
    Variables{"FLUX_TASK_RANK", "FLUX_JOB_SIZE", {"FLUX_JOB_ID"}},
    Variables{"MPI_RANKID", "MPI_NRANKS"},
    Variables{"MPI_RANK", "MPI_SIZE"},
    Variables{"MPI_LOCALRANKID", "MPI_LOCALNRANKS"},
    Variables{"SLURM_PROCID", "SLURM_NTASKS", {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    Variables{"PBS_NODENUM", "PBS_O_TASKNUM", {"PBS_JOBID"}},
};

std::optional<std::string_view> OwnVariable(const char* name) {
  const char* value = std::getenv(name);
  return value ? std::optional<std::string_view>(value) : std::nullopt;
}

std::optional<int> Number(const VariableLookup& lookup, const char* variable) {
  const std::optional<std::string_view> text = lookup(variable);
  const std::optional<int64_t> value = text ? ParseInteger(*text) : std::nullopt;
  if (!value || *value < 0 || *value > std::numeric_limits<int>::max()) return std::nullopt;
  return static_cast<int>(*value);
}

// A batch script has SLURM_PROCID=0 and the whole job's SLURM_NTASKS, but is no rank.
bool Applies(const VariableLookup& lookup, std::string_view variable) {
  return variable != "SLURM_PROCID" || !lookup("SLURM_JOB_ID") ||
         Number(lookup, "SLURM_STEP_ID").has_value();
}

struct Launcher {
  const Variables& variables;
  JobRank rank;
};

std::optional<Launcher> FindLauncher(const VariableLookup& lookup) {
  for (const Variables& variables : kLaunchers) {
    const std::optional<int> rank = Number(lookup, variables.rank);
    const std::optional<int> size = Number(lookup, variables.size);
    if (rank && size > rank && Applies(lookup, variables.rank))
      return Launcher{variables, {*rank, *size}};
  }
  for (const Variables& variables : kLaunchers) {
    const std::string_view name = variables.rank;
    const std::optional<int> rank = Number(lookup, variables.rank);
    // Too plain a name, or set in every batch script, to mean anything by itself.
    const bool needs_size = name == "RANK" || name == "PBS_NODENUM";
    if (rank && !needs_size && Applies(lookup, name)) return Launcher{variables, {*rank}};
  }
  return std::nullopt;
}

}  // namespace

std::optional<JobRank> RankFromEnvironment() { return RankFrom(OwnVariable); }

std::optional<JobRank> RankFrom(const VariableLookup& lookup) {
  const std::optional<Launcher> launcher = FindLauncher(lookup);
  return launcher ? std::optional(launcher->rank) : std::nullopt;
}

std::string JobIdFromEnvironment() {
  const std::optional<Launcher> launcher = FindLauncher(OwnVariable);
  if (!launcher) return "";
  std::string id;
  for (const char* variable : launcher->variables.job) {
    if (const char* value = variable ? std::getenv(variable) : nullptr) id.append(value) += ' ';
  }
  return id;
}

}  // namespace ridge
