cmake_minimum_required(VERSION 3.18)
project(daybook VERSION 1.1.0 DESCRIPTION "A terminal browser for what your coding agents did" LANGUAGES C)

option(DAYBOOK_TESTS "Build the tests, which need cmocka and libvterm" OFF)
option(DAYBOOK_WERROR "Treat warnings as errors" OFF)
option(DAYBOOK_PORTABLE "Use the portable twin of each *_linux.c, even on Linux" OFF)
option(DAYBOOK_STATIC "Link every library but the C library into the program" OFF)
set(DAYBOOK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined or thread")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

find_package(Threads REQUIRED)
# Homebrew keeps its ncurses and SQLite off the search paths, because macOS has older ones.
find_program(BREW brew HINTS /opt/homebrew/bin /usr/local/bin)
if(APPLE AND BREW)
  execute_process(COMMAND "${BREW}" --prefix OUTPUT_VARIABLE homebrew OUTPUT_STRIP_TRAILING_WHITESPACE)
  list(APPEND CMAKE_PREFIX_PATH "${homebrew}/opt/ncurses" "${homebrew}/opt/sqlite" "${homebrew}")
endif()
find_package(PkgConfig REQUIRED)
if(DAYBOOK_STATIC)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
endif()
pkg_check_modules(STORE REQUIRED IMPORTED_TARGET sqlite3>=3.38 libcjson yaml-0.1 libutf8proc inih libzstd libxxhash libmd md4c-html md4c)
pkg_check_modules(CURSES REQUIRED IMPORTED_TARGET ncursesw)
# Its flags ask for an older POSIX than we do.
set_property(TARGET PkgConfig::CURSES PROPERTY INTERFACE_COMPILE_OPTIONS "")

# The vendors' macros are for posix_spawn_file_actions_addchdir_np, which POSIX.1-2024 has without the suffix.
add_compile_definitions(_XOPEN_SOURCE=700 _GNU_SOURCE _DARWIN_C_SOURCE NCURSES_WIDECHAR=1 _FILE_OFFSET_BITS=64 DAYBOOK_VERSION="${PROJECT_VERSION}")
add_compile_options(-Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes -Wmissing-prototypes)
if(DAYBOOK_WERROR)
  add_compile_options(-Werror)
endif()
if(DAYBOOK_PORTABLE)
  add_compile_definitions(DAYBOOK_PORTABLE)
endif()
if(DAYBOOK_SANITIZE)
  add_compile_options(-fsanitize=${DAYBOOK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${DAYBOOK_SANITIZE})
endif()
include_directories("${PROJECT_SOURCE_DIR}")

# A layer is a library of the C files below its folder. Each data file there is compiled in as a string named after it:
# schema.sql becomes `const char SCHEMA_SQL[]`.
function(add_layer folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${folder}/*.c")
  file(GLOB_RECURSE data CONFIGURE_DEPENDS "${folder}/*.sql" "${folder}/*.json" "${folder}/*.txt" "${folder}/*.css" "${folder}/*.sh")
  list(FILTER sources EXCLUDE REGEX "/src/main\\.c$")
  foreach(file IN LISTS data)
    get_filename_component(name "${file}" NAME)
    string(MAKE_C_IDENTIFIER "${name}" symbol)
    string(TOUPPER "${symbol}" symbol)
    file(READ "${file}" bytes HEX)
    string(REGEX REPLACE "(..)" "'\\\\x\\1'," bytes "${bytes}")
    file(CONFIGURE OUTPUT "embedded/${name}.c" CONTENT "const char ${symbol}[] = {${bytes}0};\n" @ONLY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
    list(APPEND sources "${PROJECT_BINARY_DIR}/embedded/${name}.c")
  endforeach()
  add_library(daybook_${folder} STATIC ${sources})
  target_link_libraries(daybook_${folder} PUBLIC ${ARGN})
endfunction()

add_layer(store PkgConfig::STORE Threads::Threads m)
add_layer(ui daybook_store PkgConfig::CURSES)
add_layer(src daybook_ui)

# The browser carries one terminal's description, for a machine that has none.
execute_process(COMMAND infocmp -x -0 -q -Q2 xterm-256color OUTPUT_VARIABLE terminfo ERROR_QUIET)
string(REGEX MATCH "b64:[^\n]*" terminfo "${terminfo}")
string(REGEX REPLACE "(.)" "'\\1'," terminfo "${terminfo}")
file(CONFIGURE OUTPUT embedded/terminfo.c CONTENT "const char BUILT_IN_TERMINFO[] = {${terminfo}0};\n" @ONLY)
target_sources(daybook_ui PRIVATE "${PROJECT_BINARY_DIR}/embedded/terminfo.c")

add_executable(daybook src/main.c)
target_link_libraries(daybook PRIVATE daybook_src)

# The program writes its own manual page and completions, away from the config of whoever builds it.
function(add_generated kind name)
  add_custom_command(OUTPUT "${name}" DEPENDS daybook VERBATIM
    COMMAND "${CMAKE_COMMAND}" -E env --unset=XDG_CONFIG_HOME "HOME=${PROJECT_BINARY_DIR}" "$<TARGET_FILE:daybook>" generate ${kind} > "${name}")
  target_sources(generated PRIVATE "${PROJECT_BINARY_DIR}/${name}")
endfunction()

add_custom_target(generated ALL)
add_generated(man daybook.1)
add_generated(bash daybook.bash)
add_generated(zsh _daybook)
add_generated(fish daybook.fish)

include(GNUInstallDirs)
install(TARGETS daybook)
install(FILES "${PROJECT_BINARY_DIR}/daybook.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES "${PROJECT_BINARY_DIR}/daybook.bash" DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME daybook)
install(FILES "${PROJECT_BINARY_DIR}/daybook.fish" DESTINATION "${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d")
# Below /usr, Debian's zsh looks in a folder of its own. The prefix is only certain when installing.
install(CODE [[
  set(zsh_folder site-functions)
  if(CMAKE_INSTALL_PREFIX MATCHES "/usr/?$" AND (EXISTS /etc/debian_version OR CMAKE_INSTALL_PREFIX MATCHES "/DEB/"))
    set(zsh_folder vendor-completions)
  endif()]])
install(FILES "${PROJECT_BINARY_DIR}/_daybook" DESTINATION "${CMAKE_INSTALL_DATADIR}/zsh/\${zsh_folder}")
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs TYPE DOC)
# The README is the manual's index. What the pages link to goes with them, at the same relative place.
install(FILES README.md LICENSE TYPE DOC)
set(pictures browser.png cost.png diff.png now.png search.gif standup.png)
list(TRANSFORM pictures PREPEND screenshots/)
install(FILES ${pictures} DESTINATION "${CMAKE_INSTALL_DOCDIR}/screenshots")

set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The daybook maintainers")
set(CPACK_PACKAGE_DESCRIPTION "daybook reads the history of Claude Code, Codex, Copilot and other coding
agents. It searches it as you type, reports standups and cost, and answers
SQL queries, also for agents over MCP.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS git)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gh, less, xdg-utils")
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME "daybook-${PROJECT_VERSION}")
# These are matched against whole paths, and the checkout itself may be below a folder called build.
string(REGEX REPLACE "[][+*?.()^$|]" "\\\\\\0" source_pattern "${PROJECT_SOURCE_DIR}")
string(REGEX REPLACE "[][+*?.()^$|]" "\\\\\\0" build_pattern "${PROJECT_BINARY_DIR}")
set(CPACK_SOURCE_IGNORE_FILES "^${source_pattern}/(build[^/]*|\\.git)(/|$)" "^${build_pattern}(/|$)" "/(__pycache__|\\.mypy_cache|node_modules)(/|$)")
include(CPack)

if(DAYBOOK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
