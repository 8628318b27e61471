#include "collect/host/binutils.hpp"

#include <gtest/gtest.h>

#include "base/subprocess.hpp"
#include "support/paths.hpp"

namespace ridge::test {
namespace {

// The header's function is the first in the unit, and has a run of lines to itself.
TEST(Binutils, NameTheHeaderOfAFunctionThatStartsARunOfLines) {
  const TempFolder folder;
  folder.Write("launch.hpp", "\n\ninline int Launch() { return 0; }\n");
  folder.Write("main.cpp", "#include \"launch.hpp\"\nint main() { return Launch(); }\n");
  const ProgramOutput symbol =
      RunForOutput({"/bin/sh", "-c", "c++ -gdwarf-5 main.cpp && nm a.out | grep Launch"},
                   folder.Path(), "/dev/null", "/dev/null");
  ASSERT_EQ(symbol.status, 0);
  const std::vector<uint64_t> addresses{std::stoull(symbol.text, nullptr, 16)};
  const record::SourcePlace place =
      collect::PlacesFromBinutils(folder.Path() / "a.out", addresses).at(0).at(0);
  EXPECT_EQ(place.function, "Launch()");
  EXPECT_EQ(std::filesystem::path(place.file).filename(), "launch.hpp");
  EXPECT_EQ(place.line, 3);
}

}  // namespace
}  // namespace ridge::test
