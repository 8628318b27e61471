#include "view/page/html.hpp"

#include <vector>

#include <yaml-cpp/binary.h>
#include <zlib.h>

#include "base/error.hpp"
#include "view/page/built_in_page.hpp"

namespace ridge {
namespace {

std::string DeflatedBase64(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::vector<Bytef> deflated(size);
  if (compress(deflated.data(), &size, reinterpret_cast<const Bytef*>(bytes.data()),
               bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  return YAML::EncodeBase64(deflated.data(), size);
}

}  // namespace

std::string PageHtml(std::string_view report) {
  constexpr std::string_view kSlot = R"(<script id="report" type="application/octet-stream">)";
  std::string page(BuiltInPage());
  if (page.empty()) {
    throw Error(
        "this Ridge was built without its web page; build it again where npm can install "
        "packages (scripts/setup build gets npm)");
  }
  // In Base64, no kernel's name can end the element or start another.
  if (!report.empty()) page.insert(page.find(kSlot) + kSlot.size(), DeflatedBase64(report));
  return page;
}

}  // namespace ridge
