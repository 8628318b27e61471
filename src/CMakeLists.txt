# One library per folder, lowest layer first.
ridge_layer(base fmt_headers Threads::Threads)

ridge_layer(filter ridge_base RE2::RE2)

ridge_layer(record ridge_base Protozero::Protozero XxHash::XxHash Zstd::Zstd)

ridge_layer(workload ridge_filter)

ridge_layer(import ridge_record ridge_workload nlohmann_json::nlohmann_json SQLite::SQLite3
  YamlCpp::YamlCpp ZLIB::ZLIB)
