#include "team/mongo/driver.hpp"

#include <cstdlib>

#include "base/error.hpp"
#include "base/shared_library.hpp"

namespace ridge::mongo {
namespace {

constexpr int kReadFromPrimary = 1;

Driver Load() {
  // Otherwise a killed process leaves a file in /dev/shm, and the next with its id prints a
  // warning.
  setenv("MONGOC_DISABLE_SHM", "1", 1);
  Driver driver;
  try {
    const SharedLibrary library({"libmongoc-1.0.so.0"});
#define RIDGE_BIND(name, signature) library.Bind(#name, driver.name);
    RIDGE_DRIVER_FUNCTIONS(RIDGE_BIND)
#undef RIDGE_BIND
  } catch (const Error& error) {
    throw Error(
        "the team database needs MongoDB's C driver, 1.21 or later ({}). Install libmongoc-1.0-0, "
        "or put conda-forge's libmongoc on LD_LIBRARY_PATH",
        error.what());
  }
  // Its log repeats errors, and quotes URIs with their passwords.
  driver.mongoc_log_set_handler(nullptr, nullptr);
  driver.mongoc_init();
  driver.primary = driver.mongoc_read_prefs_new(kReadFromPrimary);
  return driver;
}

}  // namespace

const Driver& TheDriver() {
  static const Driver driver = Load();
  return driver;
}

}  // namespace ridge::mongo
