pkg_check_modules(TESTING REQUIRED IMPORTED_TARGET cmocka vterm)
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

# Tests get these programs on their PATH and no others, so an agent or gh that is installed here is never run.
set(tools "${CMAKE_CURRENT_BINARY_DIR}/tools")
file(MAKE_DIRECTORY "${tools}")
foreach(name git sh cat sleep env printf mkdir rm cp mv ls grep sed head tail dirname basename chmod touch stty kill)
  find_program(TOOL_${name} ${name} HINTS /usr/bin /bin)
  if(TOOL_${name})
    file(CREATE_LINK "${TOOL_${name}}" "${tools}/${name}" SYMBOLIC)
  endif()
endforeach()

# Every test_*.c is a program. Every other C file here, outside bench/ and fuzz/, is support that any of them may use.
file(GLOB_RECURSE support CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "*.c")
list(FILTER support EXCLUDE REGEX "^(bench|fuzz|samples|fixtures)/|node_modules/")
set(programs ${support})
list(FILTER programs INCLUDE REGEX "(^|/)test_[^/]*\\.c$")
list(FILTER support EXCLUDE REGEX "(^|/)test_[^/]*\\.c$")

add_library(test_support STATIC ${support})
target_link_libraries(test_support PUBLIC daybook_src PkgConfig::TESTING util)
set_source_files_properties(support/home.c PROPERTIES COMPILE_DEFINITIONS
  "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";DAYBOOK_BINARY=\"${PROJECT_BINARY_DIR}/daybook\";TOOLS_FOLDER=\"${tools}\";PYTHON=\"${PYTHON}\"")

foreach(program IN LISTS programs)
  get_filename_component(name "${program}" NAME_WE)
  get_filename_component(folder "${program}" DIRECTORY)
  add_executable(${name} "${program}")
  target_link_libraries(${name} PRIVATE test_support)
  add_dependencies(${name} daybook)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900 LABELS "${folder}")
endforeach()

# Folders with programs of their own.
file(GLOB lists CONFIGURE_DEPENDS "*/CMakeLists.txt")
foreach(list IN LISTS lists)
  get_filename_component(folder "${list}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
