# Run with -P. Writes OUTPUT, a source file that holds every file under FOLDER but the links.
file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
list(SORT files)
set(index 0)
foreach(name IN LISTS files)
  if(IS_SYMLINK ${FOLDER}/${name})
    continue()
  endif()
  math(EXPR index "${index} + 1")
  file(SIZE ${FOLDER}/${name} size)
  file(SHA256 ${FOLDER}/${name} hash)
  string(SHA256 joint_hash "${joint_hash} ${name} ${hash}")
  string(APPEND data "extern \"C\" const char ridge_file_${index}[];
asm(R\"(.pushsection .rodata; ridge_file_${index}: .incbin \"${FOLDER}/${name}\"; .popsection)\");\n")
  string(APPEND entries "{\"${name}\", {ridge_file_${index}, ${size}}},\n")
endforeach()
string(SUBSTRING ${joint_hash} 0 16 id)
file(WRITE ${OUTPUT} "#include \"standalone/unpack.hpp\"

${data}
ridge::standalone::Payload ridge::standalone::CarriedPayload() {
  static constexpr File kFiles[] = {
${entries}};
  return {\"${id}\", kFiles};
}
")
