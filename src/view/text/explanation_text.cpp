#include "view/text/explanation_text.hpp"

#include "base/format.hpp"
#include "base/terminal_text.hpp"
#include "base/text.hpp"
#include "tables/wording/estimate_text.hpp"
#include "tables/wording/number_text.hpp"
#include "view/text/format/table_text.hpp"
#include "view/text/format/wording.hpp"

namespace ridge {
namespace {

std::string Indented(std::string_view text, size_t width = 100) {
  return "  " + Join(Wrap(text, width - 6), "\n      ") + "\n";
}

std::string FormulasText(const Catalog& catalog, const std::string& name, const Lineage& lineage,
                         size_t width) {
  std::string text;
  for (const NamedFormula& formula : FormulasOf(catalog, name, lineage)) {
    text += Indented(Format("{} = {}", formula.name, formula.text), width);
  }
  return text;
}

std::string MeaningText(const MetricDefinition& metric, const Lineage& lineage) {
  return Format("{} ({}): {}", metric.label.Or(lineage, "Value"),
                UnitOf(metric, lineage, Normalization::kPerKernel), metric.doc.Or(lineage, ""));
}

std::string StatusText(const InputTrace& input, size_t selected) {
  if (input.value.missing) return MissingText(*input.value.missing);
  if (!input.is_per_dispatch) return "";
  const std::optional<Estimate>& estimate = input.value.estimate;
  if (estimate && !std::isnan(estimate->spread)) {
    return Format("estimated from {}, spread {:.1f}%", SamplesText(*estimate),
                  100 * estimate->spread);
  }
  return Format("measured in {} of {}", input.measured, Count(selected, "dispatch"));
}

}  // namespace

std::string DefinitionText(const Catalog& catalog, const std::string& name, const Lineage* lineage,
                           size_t width) {
  const MetricDefinition& metric = catalog.metrics.at(name);
  if (lineage) {
    const bool has_formula = metric.formula.For(*lineage) != nullptr;
    return Format(
        "{}\n{}\n{}", name, Paragraph(MeaningText(metric, *lineage), width),
        has_formula ? FormulasText(catalog, name, *lineage, width) : "  Not on this chip.\n");
  }

  // Chips for which everything reads the same share a paragraph.
  std::vector<std::pair<std::string, std::vector<std::string>>> variants;
  for (const auto& [arch, definition] : catalog.archs) {
    const Lineage own = catalog.LineageOf(catalog.DeviceOfArch(arch));
    if (!metric.formula.For(own) || arch != definition.lineage.front()) continue;
    const std::string text =
        Indented(MeaningText(metric, own), width) + FormulasText(catalog, name, own, width);
    auto variant = std::ranges::find(variants, text, [](const auto& each) { return each.first; });
    if (variant == variants.end()) variant = variants.insert(variant, {text, {}});
    variant->second.push_back(arch);
  }
  std::string text = name + "\n";
  for (const auto& [paragraph, archs] : variants) {
    text += Format("\nOn {}:\n{}", Join(archs, ", "), paragraph);
  }
  return text;
}

std::string TracedValueText(const MetricValue& value, const std::string& unit) {
  if (value.missing) return MissingText(*value.missing);
  std::string text = Format("{:.10g} {}", value[Statistic::kAvg], unit);
  if (value.Has(Statistic::kPeak) && unit != "percent") {
    text += Format(", {:.1f}% of the peak of {:.10g}", value[Statistic::kPercentOfPeak],
                   value[Statistic::kPeak]);
  }
  return Format("{} ({})", text, value.estimate ? EstimateText(*value.estimate) : "measured");
}

Table InputTable(const Analysis& analysis, const MetricTrace& trace) {
  Table inputs{.headings = {"Input", "Mean", "Status", "From"}};
  for (const InputTrace& input : trace.inputs) {
    inputs.rows.push_back(
        {TextCell(input.name),
         Estimated(NumberCell(input.value[Statistic::kAvg]), input.value.estimate),
         TextCell(StatusText(input, analysis.dispatches.size())), TextCell(input.origin)});
  }
  return inputs;
}

std::string TraceText(const Analysis& analysis, const Entry& entry, const MetricTrace& trace) {
  const Table inputs = InputTable(analysis, trace);
  const std::string subject = analysis.kernels.size() == 1
                                  ? Printable(analysis.kernels.front().label)
                                  : "all those kernels together (-k picks one)";
  return Format("\n{}\nFor {}:\n{}\n{}", HeadlineText(analysis), subject,
                Indented(TracedValueText(trace.value, entry.unit)),
                inputs.rows.empty() ? "" : TableText(inputs, {}));
}

}  // namespace ridge
