#include "view/grafana/json_pattern.hpp"

#include <stdexcept>

#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>
#include <rapidjson/stringbuffer.h>

namespace ridge::grafana {

size_t Json::Fill(size_t place, const std::string& value) {
  place = text_.find('?', place);
  text_.replace(place, 1, value);
  return place + value.size();
}

Json& Json::AddMembers(const Json& object) {
  text_ = text_ == "{}" ? object.text_
                        : text_.substr(0, text_.rfind('}')) + ',' + object.text_.substr(1);
  return *this;
}

std::string Json::Indented() const {
  rapidjson::StringStream input(text_.c_str());
  rapidjson::StringBuffer output;
  rapidjson::PrettyWriter<rapidjson::StringBuffer> writer(output);
  writer.SetIndent(' ', 2);
  if (!rapidjson::Reader().Parse<rapidjson::kParseFullPrecisionFlag>(input, writer)) {
    throw std::logic_error("a pattern of the dashboard is no JSON");
  }
  return output.GetString() + std::string("\n");
}

}  // namespace ridge::grafana
