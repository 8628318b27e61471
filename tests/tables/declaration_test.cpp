#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include <gmock/gmock.h>

#include "base/text.hpp"
#include "tables/declaration/relation.hpp"
#include "tables/results/results.hpp"
#include "view/files/json_report.hpp"

namespace ridge::tables {
namespace {

using testing::ElementsAre;

struct Book {
  std::string title;
  double price = kUnknown;
  std::optional<int> year;
  std::map<std::string, int> loans;
  std::variant<std::monostate, Missing, std::vector<int>> pages;
};

struct Shelf {
  int number = 0;
  std::vector<Book> books;
};

Shape<Shelf> ShelfShape() {
  const auto place = [](const Book& book, const Shelf& shelf) {
    return &book - shelf.books.data();
  };
  const Shape<Book> book = Shape<Book>{
      {"title", &Book::title, "As on its cover."},
      {"sale",
       kSelf,
       "When new:",
       {{"price", &Book::price, "its cost."}, {"year", &Book::year, "the year."}}},
      {"loans", IfAny(&Book::loans), ""},
      {"pages", &Book::pages,
       ""}}.WithColumns({{"place", place, ""}});
  return {{"shelf", &Shelf::number, ""}, {"books", &Shelf::books, "", book}};
}

Shelf TwoBooks() {
  return {7,
          {{"Emma", 2.5, 1815, {{"Ann", 2}}, std::vector{1, 2}},
           {.title = "Ulysses", .pages = Missing::kNotCollected}}};
}

Relation RelationOf(std::string_view rows, std::string_view columns) {
  return {"books", "", std::make_shared<Record>(ShelfShape()), rows, columns};
}

std::vector<std::string> RowsOf(const Relation& relation, const Shelf& shelf) {
  std::vector<std::string> rows;
  relation.ForEachRow({shelf, nullptr}, [&](const Scope& row) {
    JsonWriter json;
    json.Array(relation.Columns(), [&](const Column& column) {
      column.Read(row, [&](const Value& value) { WriteValue(value, json); });
    });
    rows.emplace_back(Trim(json.Take()));
  });
  return rows;
}

TEST(Declaration, JsonLeavesOutWhatIsAbsentAndHasNullForWhatIsUnknown) {
  EXPECT_EQ(JsonOf(ShelfShape(), TwoBooks()),
            R"({"shelf":7,"books":[)"
            R"({"title":"Emma","sale":{"price":2.5,"year":1815},"loans":{"Ann":2},"pages":[1,2]},)"
            R"({"title":"Ulysses","sale":{"price":null},"pages":"not_collected"}]})"
            "\n");
}

TEST(Declaration, OnlyKeepsTheNamedFields) {
  EXPECT_EQ(JsonOf(ShelfShape().Only({"shelf"}), TwoBooks()), "{\"shelf\":7}\n");
}

TEST(Declaration, TextStaysValidJsonWhateverItsBytes) {
  const Shape<Book> shape{{"title", &Book::title, ""}};
  EXPECT_EQ(JsonOf(shape, Book{std::string("\"\\\n\0\xC3\xA9\xFF\xC3z", 9)}),
            "{\"title\":\"\\\"\\\\\\n\\u0000\xC3\xA9\xEF\xBF\xBD\xEF\xBF\xBDz\"}\n");
}

TEST(Relation, ARowHasItsOwnFieldsAndThoseAroundIt) {
  const Relation books = RelationOf("books", "shelf place title cost=sale.price sale.year");
  EXPECT_THAT(RowsOf(books, TwoBooks()),
              ElementsAre(R"([7,0,"Emma",2.5,1815])", R"([7,1,"Ulysses",null,null])"));
  EXPECT_EQ(books.CreateTableSql(),
            R"(CREATE TABLE books ("shelf" INTEGER, "place" INTEGER, "title" TEXT, "cost" REAL, )"
            R"("year" INTEGER))");
  EXPECT_EQ(books.Columns()[3].meaning, "When new: its cost.");
}

TEST(Relation, TheRootAloneIsOneRow) {
  EXPECT_THAT(RowsOf(RelationOf("", "shelf"), TwoBooks()), ElementsAre("[7]"));
}

TEST(Relation, APathThatIsNotDeclaredIsRefused) {
  EXPECT_THROW(RelationOf("papers", "shelf"), std::logic_error);
  EXPECT_THROW(RelationOf("books", "sale.month"), std::logic_error);
}

TEST(Relation, ANameSaysItsUnit) {
  EXPECT_EQ(UnitOf("total_ns"), "ns");
  EXPECT_EQ(UnitOf("percent_of_peak"), "percent");
  EXPECT_EQ(UnitOf("operations"), "");
}

}  // namespace
}  // namespace ridge::tables
