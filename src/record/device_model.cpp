#include "record/device_model.hpp"

#include <cctype>

#include "base/text.hpp"

namespace ridge::record {

std::string ModelOfProduct(std::string_view product) {
  std::string words;
  int brackets = 0;
  for (const char c : product) {
    brackets += (c == '(') - (c == ')');
    words += brackets == 0 && std::isalnum(static_cast<unsigned char>(c)) ? c : ' ';
  }
  std::string model;
  for (const std::string_view word : Split(words, ' ')) {
    if (word == "NVIDIA" || word == "GeForce" || word == "Tesla" || word == "Quadro") continue;
    model += word;
    if (word.find_first_of("0123456789") != std::string_view::npos) break;
  }
  return model.empty() ? "GPU" : model;
}

}  // namespace ridge::record
