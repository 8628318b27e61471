#pragma once

#include "import/csv/csv_file.hpp"
#include "store/build/run_builder.hpp"

// Tables with a row for each counter of each launch, from rocprofv3 or rocprof-compute.
namespace ridge {

bool IsLongForm(const CsvHeader& header);

void ReadLongCsv(CsvFile& file, RunBuilder& builder);

// A builder that knows the names of AMD's counters.
RunBuilder AmdRunBuilder(const std::string& name, const CounterFilter& wanted,
                         const EventTarget& events = {});

}  // namespace ridge
