#pragma once

#include <concepts>
#include <string>

#include "base/privacy.hpp"
#include "tables/results/results.hpp"
#include "tables/table.hpp"

// The declarations of the page's documents, which add to those of the results what only the page
// needs. web/src/model.ts is generated from them.
namespace ridge::page {

// Each is that of the function of its name in documents.hpp, or of an element of its list.
tables::Record OutlineShape();
tables::Record OverviewShape();
tables::Record DispatchesShape();
tables::Record MetricTableShape();
tables::Record InputsShape();
tables::Record RooflineShape();
tables::Record ComparisonShape();

tables::Shape<KernelAnalysis> NamedKernelShape();
tables::Shape<TableLayout> TableHeadingShape();
tables::Shape<Table> PlainTableShape();

// The page knows a kernel by its KernelIndex, which no filter changes. `member` indexes
// Analysis::kernels.
template <typename T, typename Index>
tables::Shape<T> KernelIdOf(Index T::*member) {
  const auto id = [member](const T& own, const Analysis& analysis) {
    if constexpr (std::integral<Index>) {
      return analysis.kernels[own.*member].kernel;
    } else {
      return own.*member ? &analysis.kernels[*(own.*member)].kernel : nullptr;
    }
  };
  return {{"kernel", id}};
}

// For anything that has a metric's `name` and `instance`.
template <typename T>
tables::Shape<T> MetricKeyShape() {
  const auto instance = [](const T& own) { return tables::If(own.instance >= 0, own.instance); };
  return {"MetricKey",
          {{"name", &T::name}, {"instance", instance, "A channel, shader engine or CU."}}};
}

// The message; if it is to be shared, without the folders above the workload.
std::string NoteText(const Note& note, const Workload& workload, Privacy privacy);

// "Channel 3: Read", in a table with several columns for each instance.
std::string WholeLabel(const Entry& entry);

// To six digits, unless it is whole. Figures for single channels and changes are most of
// an offline file, and the digits that nobody reads are most of those.
double Shortened(double number);

}  // namespace ridge::page
