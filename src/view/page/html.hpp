#pragma once

#include <string>
#include <string_view>

namespace ridge {

// The page that web/ builds. Given `report`, it draws that JSON and asks for nothing; without, it
// asks the server that sent it. Throws Error if Ridge was built without the page.
std::string PageHtml(std::string_view report = "");

}  // namespace ridge
