cmake_minimum_required(VERSION 3.25)
project(Tenure VERSION 0.1.0 LANGUAGES C CXX)

option(TENURE_TESTS "Build the tests, fuzzers and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TENURE_WERROR "Stop at a warning, which another C++ library may give" ${PROJECT_IS_TOP_LEVEL})
set(TENURE_SANITIZER "" CACHE STRING "Empty, or address (with UBSan)")

# As in the presets: most of a small source's cost is its headers.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_UNITY_BUILD ON)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
endif()

include(cmake/Compiler.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Parts.cmake)
include(cmake/Subject.cmake)
include(cmake/Bundle.cmake)
include(cmake/Sycl.cmake)

set(parts runtime scheduler models validation mockoffload report checker scenarios executor properties tools)
# The sanitizers have nothing to see in a program that only starts others.
if(NOT TENURE_SANITIZER)
  list(INSERT parts 1 compiler)
endif()
foreach(part ${parts})
  add_subdirectory(${part})
endforeach()

include(cmake/Install.cmake)

if(TENURE_TESTS)
  foreach(part ${parts})
    add_subdirectory(${part}/tests)
  endforeach()
  add_subdirectory(runtime/tests/sycl)
  if(NOT TENURE_SANITIZER)
    add_subdirectory(examples/sycl)
    add_subdirectory(bench)
    add_subdirectory(hw-ci)
  endif()
endif()
