# tenure_part(NAME SOURCES... USES targets...)
# A static library whose headers, in include/, only those who link it can see.
function(tenure_part name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" USES)
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PUBLIC include PRIVATE src)
  target_link_libraries(${name} PUBLIC ${arg_USES})
endfunction()

# tenure_test(NAME SOURCES... USES targets... [LABELS labels...])
# A GoogleTest program. Tests run from the top of the source tree.
function(tenure_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LABELS")
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${arg_USES} GTest::gmock GTest::gtest_main)
  # A test's own code needs no speed, and GoogleTest's macros are slow to optimise.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1 WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS "${arg_LABELS}")
endfunction()
