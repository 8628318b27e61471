#pragma once

#include <filesystem>
#include <optional>

#include "collect/backends/rocm/amd_backend.hpp"
#include "collect/backends/rocm/tool_job.hpp"

namespace ridge::collect {

struct Attachment {
  int pid = 0;
  std::optional<double> seconds;  // Without it, until the user presses Enter.
};

// What only the SDK's own tool is asked to do.
struct ToolUse {
  bool rotates = false;  // For a program that cannot be run again for each pass.
  std::optional<Attachment> attachment;
  std::optional<PcSampling> sampling;
};

// Collects with rocprofiler-sdk's own tool, and turns its output into Ridge's records.
class ToolBackend : public AmdBackend {
 public:
  enum class Form : uint8_t {
    kLibrary,  // librocprofiler-sdk-tool.so, which is preloaded.
    kProgram,  // rocprofv3, which wraps the program or attaches to it.
  };

  // `sdk_library` goes with the tool's library, and may be empty for the one beside it.
  ToolBackend(std::vector<record::Device> devices, Form form, const std::filesystem::path& tool,
              ToolUse use, std::filesystem::path sdk_library = {});

  [[nodiscard]] Reach ReachOfRun() const override {
    return use_.rotates ? Reach::kRotation : Reach::kOnePass;
  }
  void Inject(Injection& /*injection*/) const override {}  // Ridge has no guest here.
  // Unless it rotates, it reads the first pass of the plan.
  [[nodiscard]] RunOutcome Run(const RunOptions& options,
                               const record::Settings& settings) const override;

 private:
  [[nodiscard]] std::filesystem::path Installation() const;
  [[nodiscard]] std::filesystem::path DefinitionsFolder() const;
  void AddLibraries(std::map<std::string, std::string>& variables) const;
  [[nodiscard]] std::vector<std::string> Wrapped(const std::vector<std::string>& command,
                                                 const ToolJob& job,
                                                 const std::filesystem::path& folder) const;
  [[nodiscard]] std::string WhyNoOutput(const std::string& program, int status) const;

  Form form_;
  ToolUse use_;
  std::filesystem::path sdk_library_;
};

}  // namespace ridge::collect
