#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "metrics/catalog.hpp"
#include "record/trace_session.hpp"

namespace ridge::collect {

// How the program is to be started under `ridge trace`. Every back end adds to it, since a program
// may use several APIs or none.
struct TraceSetup {
  const Catalog& catalog;
  std::filesystem::path program;
  record::TraceSettings settings;
  std::map<std::string, std::string> variables;
  std::string gpu_model;            // For the workload's folder; the first to know one sets it.
  bool hears_roctx = false;         // If no back end does, Ridge stands in for the ROCTX library.
  std::vector<record::Note> notes;  // Why a GPU that is present will not be traced.
};

// Calls each back end. One whose API is absent from this machine adds nothing, and is quick.
void SetUpBackends(TraceSetup& setup);

}  // namespace ridge::collect
