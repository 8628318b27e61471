#include "page/html.hpp"

#include <cstdint>

#include <zlib.h>

#include "base/error.hpp"
#include "page/built_in_page.hpp"

namespace ridge {
namespace {

std::string Deflated(std::string_view bytes) {
  uLongf size = compressBound(bytes.size());
  std::string deflated(size, '\0');
  if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size,
               reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != Z_OK) {
    throw std::bad_alloc();
  }
  deflated.resize(size);
  return deflated;
}

std::string Base64(std::string_view bytes) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  for (size_t start = 0; start < bytes.size(); start += 3) {
    const std::string_view group = bytes.substr(start, 3);
    uint32_t bits = 0;
    for (size_t i = 0; i < group.size(); ++i) bits |= uint32_t{uint8_t(group[i])} << (16 - 8 * i);
    for (size_t i = 0; i < 4; ++i)
      text += i <= group.size() ? kDigits[bits >> (18 - 6 * i) & 63] : '=';
  }
  return text;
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
  if (!report.empty()) page.insert(page.find(kSlot) + kSlot.size(), Base64(Deflated(report)));
  return page;
}

}  // namespace ridge
