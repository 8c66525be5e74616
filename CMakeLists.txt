cmake_minimum_required(VERSION 3.25)
project(Tenure VERSION 0.1.0 LANGUAGES C CXX)

option(TENURE_TESTS "Build the tests, fuzzers and benchmarks" ${PROJECT_IS_TOP_LEVEL})
set(TENURE_SANITIZER "" CACHE STRING "Empty, address (with UBSan) or thread")

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)
include(cmake/Subject.cmake)

set(parts runtime models mockoffload scenarios properties tools)
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()

if(TENURE_TESTS)
  # TSan sees only a subject, so only the tests that run one mean anything there.
  if(TENURE_SANITIZER STREQUAL "thread")
    set(parts scenarios properties)
  endif()
  foreach(part ${parts})
    add_subdirectory(${part}/tests)
  endforeach()
  if(NOT TENURE_SANITIZER)
    add_subdirectory(bench)
  endif()
endif()
