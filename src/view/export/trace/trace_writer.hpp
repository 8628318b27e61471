#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "view/export/trace/description.hpp"

// A viewer's file format. What to write, and on which track, is decided before it comes here.
namespace ridge {

struct ViewerTrack {
  enum Kind { kThread, kOther, kCounter };

  Kind kind = kOther;
  uint32_t number = 0;  // Counts the tracks of the file from 0.
  uint32_t pid = 0;     // Positive, and unique in the file.
  uint32_t tid = 0;     // Positive, and unique in the file; a real one only for a thread.
  uint32_t position = 0;
  std::string name;
  std::string unit;
};

// A text with a small number that always comes with it, so that it need be encoded only once.
struct NumberedText {
  uint32_t number = 0;
  std::string_view text;
};

struct ViewerEvent {
  int64_t begin_ns = 0;
  int64_t duration_ns = 0;
  bool is_slice = true;
  NumberedText category;
  NumberedText name;
  uint64_t flow = 0;  // Unique in the file; 0 for none.
  bool flows_in = false;
  bool flows_out = false;
  std::string_view arguments;  // From Encode.
};

// Appends to the string that it was made with. Processes and tracks are added before their events,
// and the events of a track come in order and nest.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  virtual void AddProcess(uint32_t pid, const std::string& name) = 0;
  virtual void AddTrack(const ViewerTrack& track) = 0;
  // Appends to `encoded`. The results of several calls can be joined, and used for any later event.
  virtual void Encode(const Arguments& arguments, std::string& encoded) = 0;
  virtual void AddEvent(const ViewerTrack& track, const ViewerEvent& event) = 0;
  virtual void AddReading(const ViewerTrack& counter, int64_t time_ns, double value) = 0;
  virtual void Finish() = 0;
};

std::unique_ptr<TraceWriter> MakePerfettoWriter(std::string& out);
std::unique_ptr<TraceWriter> MakeChromeWriter(std::string& out);

}  // namespace ridge
