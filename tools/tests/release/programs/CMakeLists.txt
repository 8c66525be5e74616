# Programs as users wrote them against release 0.1.0. Do not edit them to follow a change in tenure:
# a change that breaks one has broken those users.
cmake_minimum_required(VERSION 3.25)
project(Released LANGUAGES C CXX)

find_package(Tenure 0.1 REQUIRED COMPONENTS mock)
find_package(GTest REQUIRED)
foreach(target Tenure::runtime Tenure::mock Tenure::tenure)
  if(NOT TARGET ${target})
    message(FATAL_ERROR "${target} is gone")
  endif()
endforeach()

add_executable(api core.cc mock.cc)
target_link_libraries(api PRIVATE Tenure::mock GTest::gmock GTest::gtest_main)

add_library(own-offload MODULE own_offload.cc)
target_link_libraries(own-offload PRIVATE Tenure::runtime)
target_compile_options(own-offload PRIVATE -fno-rtti)

add_library(abi OBJECT abi.cc)
target_link_libraries(abi PRIVATE Tenure::runtime)

add_executable(sycl sycl.cc)
add_sycl_to_target(TARGET sycl SOURCES sycl.cc SYCL_TARGETS mock)
add_executable(swizzles swizzles.cc)
add_sycl_to_target(TARGET swizzles SOURCES swizzles.cc SYCL_TARGETS mock)

tenure_add_subject(subject LIBOFFLOAD 22 subject.c)
# Only configured: the source is for LLVM 22's API.
tenure_add_subject(trunk-subject LIBOFFLOAD trunk subject.c)
set_target_properties(trunk-subject PROPERTIES EXCLUDE_FROM_ALL ON)

find_library(LIBOFFLOAD LLVMOffload HINTS /usr/lib/llvm-22/lib REQUIRED)
find_path(LIBOFFLOAD_HEADERS offload/OffloadAPI.h HINTS /usr/lib/llvm-22/include REQUIRED)
add_executable(client client.c)
target_include_directories(client PRIVATE ${LIBOFFLOAD_HEADERS})
target_link_libraries(client PRIVATE ${LIBOFFLOAD})
