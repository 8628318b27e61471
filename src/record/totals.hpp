#pragma once

#include "record/records.hpp"

// What a rank adds up for the summary of a large job. See docs/workload-format.md.
namespace ridge::record {

struct KernelTotals {
  std::string name;
  uint64_t launches = 0;
  double total_ns = 0;
  // The launches' durations, as the bins of a QuantileSketch and the count in each.
  std::vector<int32_t> bins;
  std::vector<uint64_t> bin_counts;
  // For each counter, its estimated total, and the time of the launches that the estimate covers.
  // A counter that is a ratio is weighted by time.
  std::vector<double> sums;
  std::vector<double> covered_ns;
  // For each counter, the launches that counted it, and those that the estimate covers.
  std::vector<uint64_t> samples;
  std::vector<uint64_t> covered_launches;
  uint64_t borrowed_times = 0;  // Launches that have the time of their class.
};
void Fields(Is<KernelTotals> auto& kernel, auto field) {
  field(1, kernel.name);
  field(2, kernel.launches);
  field(3, kernel.total_ns);
  field(4, kernel.bins);
  field(5, kernel.bin_counts);
  field(6, kernel.sums);
  field(7, kernel.covered_ns);
  field(8, kernel.samples);
  field(9, kernel.covered_launches);
  field(10, kernel.borrowed_times);
}

struct RankTotals {
  int32_t rank = 0;
  std::vector<Device> devices;
  std::vector<std::string> counters;
  std::vector<std::string> omitted_counters;  // Recorded, but not added up.
  std::vector<KernelTotals> kernels;
  std::vector<Note> notes;
  // The first release left out the kernels' `samples`, `covered_launches` and `borrowed_times`.
  bool has_bases = false;
};
void Fields(Is<RankTotals> auto& totals, auto field) {
  field(1, totals.rank);
  field(2, totals.devices);
  field(3, totals.counters);
  field(4, totals.omitted_counters);
  field(5, totals.kernels);
  field(6, totals.notes);
  field(7, totals.has_bases);
}

}  // namespace ridge::record
