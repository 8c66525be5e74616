# tenure_part(NAME SOURCES... USES targets...)
# A static library whose headers, in include/, only those who link it can see.
function(tenure_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC include PRIVATE src)
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# tenure_test(NAME SOURCES... USES targets...)
# A GoogleTest program. Tests run from the top of the source tree.
function(tenure_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  # A test's own code needs no speed, and GoogleTest's macros are slow to optimise.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()

# tenure_fuzzer(NAME SOURCES... USES targets... CORPUS folder)
# A libFuzzer program, in the ASan build, and a short seeded run of it. The reader's own sources are
# listed again so that they get coverage counters, and the linker takes those definitions first.
function(tenure_fuzzer name)
  if(NOT TENURE_SANITIZER STREQUAL "address")
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CORPUS USES)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ../src)
  target_link_libraries(${name} PRIVATE ${arg_USES})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer LINKER:--allow-multiple-definition)
  # clang-tidy looks for its command here.
  set_source_files_properties(${name}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  # libFuzzer adds to the first folder, so each run starts with that one empty.
  add_test(NAME ${name} COMMAND sh -c
    [[found=$(mktemp -d) && trap 'rm -r "$found"' EXIT && "$0" -seed=1 -runs=50000 "$found" "$1"]]
    $<TARGET_FILE:${name}> ${CMAKE_CURRENT_SOURCE_DIR}/${arg_CORPUS})
endfunction()

# tenure_install_target(TARGET [install options...])
# Installs a program or library at the path that it has in the build tree, since each finds its
# neighbours by that layout.
function(tenure_install_target target)
  get_target_property(type ${target} TYPE)
  if(type STREQUAL "UTILITY")
    return()
  endif()
  set(kind LIBRARY)
  if(type STREQUAL "EXECUTABLE")
    set(kind RUNTIME)
  endif()
  get_target_property(folder ${target} ${kind}_OUTPUT_DIRECTORY)
  file(RELATIVE_PATH up ${folder} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(RELATIVE_PATH folder ${PROJECT_BINARY_DIR} ${folder})
  set_property(TARGET ${target} PROPERTY INSTALL_RPATH $ORIGIN/${up} $ORIGIN/${up}/tenure)
  install(TARGETS ${target} DESTINATION ${folder} ${ARGN})
endfunction()
