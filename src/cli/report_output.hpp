#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "report/report.hpp"

namespace ridge {

enum class View { kSummary, kTables, kListing, kVerdict };

// The options that say where a report goes and in which format, and the writing of it.
class ReportOutput {
 public:
  // The first of `formats` is "stdout".
  void Declare(Options& options, const std::vector<std::string>& formats);

  // Whether the report goes to the screen alone, where a summary is the default.
  [[nodiscard]] bool IsScreenOnly() const;

  // Throws before any work is done if a destination is unfit: it exists, or lies in an input.
  void Check(const std::vector<std::string>& inputs, View view) const;

  void Write(const Report& report, const Presentation& presentation, View view,
             const Invocation& invocation) const;

 private:
  struct Destination {
    std::string format;
    std::filesystem::path path;  // Empty for standard output.
  };
  [[nodiscard]] std::vector<Destination> Destinations() const;

  std::string format_ = "stdout";
  std::string name_;
  std::string directory_;
  std::string text_file_;
  std::string csv_folder_;
  bool overwrite_ = false;
};

// The one-screen summary of the workload at `path`, as `ridge analyze -p` prints it.
void PrintSummary(const Invocation& invocation, const std::filesystem::path& path);

// Draws the roofline of the workload at `path` into `picture`, if it has anything to draw.
void WriteRooflineSvg(const Invocation& invocation, const std::filesystem::path& path,
                      const RooflineOptions& options, const std::filesystem::path& picture);

}  // namespace ridge
