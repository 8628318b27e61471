#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "collect/job/trace_recorder.hpp"
#include "record/source_frame.hpp"
#include "store/timeline/source_files.hpp"

namespace ridge::collect {

// Turns the frames that have a path into the trace's. Native ones are named by binary and address
// at first, as reading debug information takes too long while events are coming in.
class SourceFrames {
 public:
  explicit SourceFrames(TraceRecorder& recorder)
      : recorder_(recorder), files_(recorder.GetPrivacy()) {}

  // The stack that it makes. Its parent is one of the trace's.
  uint32_t Add(const record::SourceFrame& frame);
  // Gives every native frame its functions, files and lines.
  void Locate();

 private:
  struct Binary {
    size_t number = 0;
    std::map<uint64_t, uint32_t> names;  // By address.
  };

  void Locate(const std::string& path, const Binary& binary);

  TraceRecorder& recorder_;
  timeline::SourceFiles files_;
  std::map<std::string, Binary> binaries_;
};

}  // namespace ridge::collect
