#include <cstdlib>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <gtest/gtest.h>

#include "base/file.hpp"
#include "server/routes.hpp"
#include "support/paths.hpp"
#include "tables/results/code.hpp"
#include "view/export/index/index_json.hpp"
#include "view/page/shapes.hpp"
#include "view/page/typescript.hpp"

namespace ridge::test {
namespace {

struct Part {
  int number = 0;
};

struct Whole : Part {
  std::optional<Part> extra;
  std::vector<std::variant<std::string, double>> cells;
};

TEST(TypeScript, FollowsADeclaration) {
  const tables::Shape<Part> part{"Part", {{"number", &Part::number, "From 0."}}};
  const tables::Shape<Whole> whole{
      "Whole", {part, {&Whole::extra, {{"more", &Part::number}}}, {"cells", &Whole::cells}}};
  EXPECT_EQ(TypeScriptOf({whole}), R"(
export interface Part {
  /** From 0. */
  number: number;
}

export type Unknown = number | null;

export interface Whole extends Part {
  more?: number;
  cells: (string | Unknown)[];
}
)");
}

TEST(TypeScript, ThePagesModelIsUpToDate) {
  constexpr std::string_view kRemedy = "RIDGE_WRITE_MODEL=1 build/tests/page_test";
  const std::string model =
      "// The documents that the page reads, as src/view/page/shapes.hpp declares them.\n"
      "// Do not edit. To write it anew: " +
      std::string(kRemedy) + "\n" +
      TypeScriptOf({page::OutlineShape(), page::OverviewShape(), page::DispatchesShape(),
                    page::MetricTableShape(), page::InputsShape(), page::RooflineShape(),
                    page::ComparisonShape(), tables::CodeShape(), SummaryShape(), VisitShape(),
                    index::SnapshotShape(), index::EventShape()});
  const std::filesystem::path file = SourcePath("web/src/model.ts");
  if (std::getenv("RIDGE_WRITE_MODEL")) WriteFile(file, model);
  EXPECT_EQ(ReadSmallFile(file, SIZE_MAX), model) << "Run " << kRemedy;
}

}  // namespace
}  // namespace ridge::test
