# One library per folder, lowest layer first.
ridge_layer(base fmt_headers RapidJSON::RapidJSON Threads::Threads ${CMAKE_DL_LIBS})

ridge_layer(python ridge_base)

ridge_layer(select ridge_base Pcre2::Pcre2)

ridge_layer(record ridge_select Protozero::Protozero XxHash::XxHash Zstd::Zstd)

ridge_layer(store ridge_record ridge_select RE2::RE2)

ridge_layer(import ridge_store SQLite3::SQLite3 YamlCpp::YamlCpp ZLIB::ZLIB)

ridge_layer(metrics ridge_store tomlplusplus_headers)
# The loops over columns are vectorised only at -O3.
set_source_files_properties(metrics/column_arithmetic.cpp PROPERTIES
  COMPILE_OPTIONS "$<$<CONFIG:Release>:-O3;-fno-trapping-math>")
file(GLOB_RECURSE catalog_files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/catalog/*.toml)
add_custom_command(OUTPUT built_in_catalog.cpp
  COMMAND ${CMAKE_COMMAND} -DCATALOG_DIR=${PROJECT_SOURCE_DIR}/catalog -DOUTPUT=built_in_catalog.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/EmbedCatalog.cmake
  DEPENDS ${catalog_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedCatalog.cmake)
target_sources(ridge_metrics PRIVATE built_in_catalog.cpp)

ridge_layer(collect ridge_import ridge_metrics ridge_python Elfutils::Headers YamlCpp::YamlCpp ridge_roof ${CMAKE_DL_LIBS})

ridge_layer(isa ridge_store ZLIB::ZLIB Zstd::Zstd)

ridge_layer(analysis ridge_isa ridge_import ridge_metrics)

ridge_layer(tables ridge_analysis SQLite3::SQLite3)

ridge_layer(view/text ridge_tables)

ridge_layer(view/files ridge_tables)

ridge_layer(view/export ridge_files Protozero::Protozero)

ridge_layer(team ridge_export)

ridge_layer(view/page ridge_export ridge_text YamlCpp::YamlCpp ZLIB::ZLIB)
ridge_add_page(ridge_page)

ridge_layer(view/grafana ridge_text YamlCpp::YamlCpp)
set(deploy_files "")
foreach(file compose.yaml image/Dockerfile
    grafana/datasource.yaml grafana/panels.yaml grafana/pieces.yaml grafana/provider.yaml)
  file(READ ../deploy/${file} text)
  string(APPEND deploy_files "{\"${file}\", R\"file(${text})file\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../deploy/${file})
endforeach()
configure_file(view/grafana/deploy_files.cpp.in deploy_files.cpp @ONLY)
target_sources(ridge_grafana PRIVATE deploy_files.cpp)

ridge_layer(server ridge_grafana ridge_page ridge_team Libevent::Libevent)

ridge_layer(view/tui ridge_text Ncursesw::Ncursesw)

ridge_layer(cli ridge_tui ridge_server ridge_collect CLI11::CLI11)
set_source_files_properties(cli/shell/global_options.cpp PROPERTIES
  COMPILE_DEFINITIONS RIDGE_VERSION="${PROJECT_VERSION}")

add_executable(ridge cli/main.cpp)
target_link_libraries(ridge PRIVATE ridge_cli ridge_self_contained)
set_target_properties(ridge PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
file(CREATE_LINK ridge ${PROJECT_BINARY_DIR}/rocprof-compute SYMBOLIC)
