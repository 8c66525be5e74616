# A project of a user's. It takes tenure from the git repository GIT_URL if that is set, and else as
# installed. EXAMPLES is a copy of tenure's examples.
cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)

if(GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Tenure GIT_REPOSITORY ${GIT_URL} GIT_TAG ${GIT_TAG})
  FetchContent_MakeAvailable(Tenure)
else()
  find_package(Tenure 0.1 REQUIRED COMPONENTS mock)
endif()
find_package(GTest REQUIRED)

add_executable(first_kernel ${EXAMPLES}/sycl/first_kernel.cpp)
add_sycl_to_target(TARGET first_kernel SYCL_TARGETS mock spirv64)

tenure_add_subject(tiny ${EXAMPLES}/subject/subject.cpp ${EXAMPLES}/subject/tiny_runtime.cpp)

add_executable(matchers matchers.cc)
target_link_libraries(matchers PRIVATE Tenure::mock GTest::gmock)

enable_testing()
tenure_add_search(first_kernel CASES 5)

add_executable(unload_race ${EXAMPLES}/program/unload_race.cpp)
tenure_instrument(unload_race)
tenure_add_search(unload_race)
set_tests_properties(unload_race-search PROPERTIES PASS_REGULAR_EXPRESSION "data-race: |use-after-free: ")

add_executable(past_the_end past_the_end.cc)
tenure_instrument(past_the_end)
add_sycl_to_target(TARGET past_the_end SYCL_TARGETS mock)
tenure_add_search(past_the_end)
set_tests_properties(past_the_end-search PROPERTIES PASS_REGULAR_EXPRESSION "out-of-bounds: a write")

add_custom_target(use
  COMMAND ${CMAKE_COMMAND} -E env TENURE_OFFLOAD=mock $<TARGET_FILE:first_kernel>
  COMMAND matchers
  COMMAND Tenure::tenure fuzz --subject $<TARGET_FILE:tiny> --seed 1 --cases 50
  COMMAND ${CMAKE_CTEST_COMMAND} --no-tests=error --output-on-failure
  DEPENDS first_kernel tiny unload_race past_the_end)
