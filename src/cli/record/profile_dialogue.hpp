#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "collect/job/gaps.hpp"
#include "collect/job/program_run.hpp"
#include "collect/plan/planner.hpp"

// What `ridge profile` tells and asks the user, apart from the summary.
namespace ridge {

// One line on standard error, under Ridge's name, as the program writes there too.
void Say(std::string_view message);

std::string PlanText(const std::string& arch, const collect::Planned& planned);
std::string TimerPlanText(const std::vector<record::TimerPass>& passes);

// Names the kernels that lack passes, and gives this command line with --resume for `name`. Into a
// log, the arguments of the program go only as far as they are harmless.
std::string GapsText(const collect::Gaps& gaps, const std::string& name_to_add,
                     const collect::RunOptions& run);

// False if nobody is at a terminal, or nobody answers soon.
bool AskYesOrNo(const std::string& question);

// Returns after `seconds` or, without them, at Enter; and at Ctrl-C or once `goes_on` is false.
void WaitForUser(std::optional<double> seconds, const std::function<bool()>& goes_on);

// As a shell would read it back.
std::string ShellWord(const std::string& word);

}  // namespace ridge
