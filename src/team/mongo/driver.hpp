#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

// The part of MongoDB's C driver (libmongoc and libbson 1.21 or later) that Ridge calls. It is
// declared here and loaded on first use, so that Ridge builds and starts without it.
namespace ridge::mongo {

struct Client;
struct Collection;
struct Cursor;
struct ReadPreference;
struct Uri;

// The driver's bson_t and bson_iter_t, for which the caller provides the room.
struct alignas(128) Bson {
  std::array<std::byte, 128> opaque;
};
struct alignas(128) BsonIterator {
  std::array<std::byte, 128> opaque;
};

struct alignas(8) DriverError {
  static constexpr uint32_t kClient = 1, kStream = 2, kServerSelection = 15;  // Domains.
  static constexpr uint32_t kLoginFailed = 11;                                // In kClient.

  uint32_t domain = 0;
  uint32_t code = 0;
  std::array<char, 504> message{};
};

#define RIDGE_DRIVER_FUNCTIONS(F)                                                        \
  F(bson_new, Bson*())                                                                   \
  F(bson_new_from_json, Bson*(const char*, ptrdiff_t, DriverError*))                     \
  F(bson_copy, Bson*(const Bson*))                                                       \
  F(bson_destroy, void(Bson*))                                                           \
  F(bson_get_data, const char*(const Bson*))                                             \
  F(bson_append_array, bool(Bson*, const char*, int, const Bson*))                       \
  F(bson_append_binary, bool(Bson*, const char*, int, int, const char*, uint32_t))       \
  F(bson_append_bool, bool(Bson*, const char*, int, bool))                               \
  F(bson_append_date_time, bool(Bson*, const char*, int, int64_t))                       \
  F(bson_append_document, bool(Bson*, const char*, int, const Bson*))                    \
  F(bson_append_double, bool(Bson*, const char*, int, double))                           \
  F(bson_append_int32, bool(Bson*, const char*, int, int32_t))                           \
  F(bson_append_int64, bool(Bson*, const char*, int, int64_t))                           \
  F(bson_append_utf8, bool(Bson*, const char*, int, const char*, int))                   \
  F(bson_iter_init_from_data, bool(BsonIterator*, const char*, size_t))                  \
  F(bson_iter_next, bool(BsonIterator*))                                                 \
  F(bson_iter_key, const char*(const BsonIterator*))                                     \
  F(bson_iter_type, int(const BsonIterator*))                                            \
  F(bson_iter_array, void(const BsonIterator*, uint32_t*, const char**))                 \
  F(bson_iter_as_int64, int64_t(const BsonIterator*))                                    \
  F(bson_iter_binary, void(const BsonIterator*, int*, uint32_t*, const char**))          \
  F(bson_iter_date_time, int64_t(const BsonIterator*))                                   \
  F(bson_iter_document, void(const BsonIterator*, uint32_t*, const char**))              \
  F(bson_iter_double, double(const BsonIterator*))                                       \
  F(bson_iter_oid, const char*(const BsonIterator*))                                     \
  F(bson_iter_utf8, const char*(const BsonIterator*, uint32_t*))                         \
  F(bson_utf8_validate, bool(const char*, size_t, bool))                                 \
  F(mongoc_init, void())                                                                 \
  F(mongoc_log_set_handler, void(void*, void*))                                          \
  F(mongoc_uri_new_with_error, Uri*(const char*, DriverError*))                          \
  F(mongoc_uri_destroy, void(Uri*))                                                      \
  F(mongoc_uri_get_auth_mechanism, const char*(const Uri*))                              \
  F(mongoc_uri_get_option_as_int32, int32_t(const Uri*, const char*, int32_t))           \
  F(mongoc_uri_get_password, const char*(const Uri*))                                    \
  F(mongoc_uri_get_username, const char*(const Uri*))                                    \
  F(mongoc_uri_set_option_as_int32, bool(Uri*, const char*, int32_t))                    \
  F(mongoc_uri_set_password, bool(Uri*, const char*))                                    \
  F(mongoc_uri_set_username, bool(Uri*, const char*))                                    \
  F(mongoc_read_prefs_new, ReadPreference*(int))                                         \
  F(mongoc_client_new_from_uri_with_error, Client*(const Uri*, DriverError*))            \
  F(mongoc_client_destroy, void(Client*))                                                \
  F(mongoc_client_set_error_api, bool(Client*, int32_t))                                 \
  F(mongoc_client_command_simple,                                                        \
    bool(Client*, const char*, const Bson*, const ReadPreference*, Bson*, DriverError*)) \
  F(mongoc_client_get_collection, Collection*(Client*, const char*, const char*))        \
  F(mongoc_collection_destroy, void(Collection*))                                        \
  F(mongoc_collection_find_with_opts,                                                    \
    Cursor*(Collection*, const Bson*, const Bson*, const ReadPreference*))               \
  F(mongoc_collection_insert_many,                                                       \
    bool(Collection*, const Bson**, size_t, const Bson*, Bson*, DriverError*))           \
  F(mongoc_cursor_destroy, void(Cursor*))                                                \
  F(mongoc_cursor_error, bool(Cursor*, DriverError*))                                    \
  F(mongoc_cursor_next, bool(Cursor*, const Bson**))

struct Driver {
  template <typename Signature>
  using Pointer = Signature*;
#define RIDGE_DECLARE(name, signature) Pointer<signature> name = nullptr;
  RIDGE_DRIVER_FUNCTIONS(RIDGE_DECLARE)
#undef RIDGE_DECLARE

  const ReadPreference* primary = nullptr;
};

// Throws Error if the driver is not installed.
const Driver& TheDriver();

}  // namespace ridge::mongo
