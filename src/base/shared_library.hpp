#pragma once

#include <string>
#include <vector>

namespace ridge {

// A library loaded at run time. It is never unloaded, as GPU drivers do not survive that.
class SharedLibrary {
 public:
  // The first of `files` that loads. Throws Error, with the loader's reason for the first.
  explicit SharedLibrary(const std::vector<std::string>& files);

  // Throws Error if the library has no such function.
  template <typename Function>
  void Bind(const char* name, Function*& function) const {
    function = reinterpret_cast<Function*>(Find(name));
  }

  // Calls a function that returns a status. The arguments must have the types that it declares.
  template <typename... Arguments>
  [[nodiscard]] int Call(const char* name, Arguments... arguments) const {
    return reinterpret_cast<int (*)(Arguments...)>(Find(name))(arguments...);
  }

 private:
  [[nodiscard]] void* Find(const char* name) const;

  std::string file_;
  void* handle_ = nullptr;
};

}  // namespace ridge
