# Run with -P. Writes OUTPUT, a source file that holds every TOML file under CATALOG_DIR.
file(GLOB_RECURSE files RELATIVE ${CATALOG_DIR} ${CATALOG_DIR}/*.toml)
list(SORT files)
set(entries "")
foreach(name IN LISTS files)
  file(READ ${CATALOG_DIR}/${name} text)
  string(APPEND entries "{\"catalog/${name}\", R\"toml(${text})toml\"sv},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"metrics/catalog_files.hpp\"

std::span<const ridge::CatalogFile> ridge::BuiltInCatalogFiles() {
  using namespace std::string_view_literals;
  static constexpr CatalogFile kFiles[] = {
${entries}};
  return kFiles;
}
")
