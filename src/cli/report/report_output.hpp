#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/write_claim.hpp"
#include "cli/command.hpp"
#include "tables/report.hpp"

namespace ridge {

enum class View { kSummary, kTables, kListing, kVerdict };

// The options that say where a report goes and in which format, and the writing of it.
class ReportOutput {
 public:
  // The first of `formats` is "stdout".
  void Declare(Options& options, const std::vector<std::string>& formats);

  // Whether the report goes to the screen alone, where a summary is the default.
  [[nodiscard]] bool IsScreenOnly() const;
  [[nodiscard]] bool IsPage() const { return format_ == "html"; }

  // Throws before any work is done if a destination is unfit or being written, and keeps other
  // writers away from it.
  void Check(const std::vector<std::string>& inputs, View view);

  // `html` makes the web page, which takes more than one report.
  void Write(const Report& report, const Presentation& presentation, View view,
             const Invocation& invocation, const std::function<std::string()>& html = {}) const;

  // For a command whose text or JSON is not that of a Report.
  void WriteDocument(const std::vector<std::string>& inputs, const Invocation& invocation,
                     const std::function<std::string(const std::string& format)>& make) const;

 private:
  struct Destination {
    std::string format;
    std::filesystem::path path;  // Empty for standard output.
  };
  [[nodiscard]] std::vector<Destination> Destinations() const;
  void Save(const std::filesystem::path& path, const Invocation& invocation,
            const std::function<void(const std::filesystem::path&)>& write) const;

  std::string format_ = "stdout";
  std::string name_;
  std::string directory_;
  std::string text_file_;
  std::string csv_folder_;
  bool overwrite_ = false;
  std::map<std::filesystem::path, WriteClaim> claims_;
};

// The one-screen summary of the workload just recorded at `path`, as `ridge analyze -p` prints it.
// The disassembly that it cites is saved there first.
void PrintSummary(const Invocation& invocation, const std::filesystem::path& path);

// Draws the roofline of the workload at `path` into `picture`, if it has anything to draw.
void WriteRooflineSvg(const Invocation& invocation, const std::filesystem::path& path,
                      const RooflineOptions& options, const std::filesystem::path& picture);

}  // namespace ridge
