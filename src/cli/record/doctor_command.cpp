#include "base/terminal.hpp"
#include "cli/command.hpp"
#include "cli/record/machine_text.hpp"

namespace ridge {
namespace {

class DoctorCommand : public Command {
 public:
  void Declare(Options& /*options*/) override {}

  int Run(const Invocation& invocation) override {
    PrintOutput(MachineText(invocation.catalog, invocation.verbose));
    return 0;
  }
};

}  // namespace

std::unique_ptr<Command> MakeDoctorCommand() { return std::make_unique<DoctorCommand>(); }

}  // namespace ridge
