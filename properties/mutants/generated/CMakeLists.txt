# The generated mutants (docs/search.md). Only `tenure-mutate` and its test are built by default.
add_executable(tenure-mutate mutate.cpp mutated_file.cpp mutator.cpp)
find_library(TENURE_LIBCLANG NAMES libclang-cpp.so.22.1 HINTS ${LLVM_LIBRARY_DIR} REQUIRED)
target_link_libraries(tenure-mutate PRIVATE llvm_headers ${TENURE_LIBCLANG} LLVM)
target_compile_options(tenure-mutate PRIVATE -O0 -g0)
target_compile_definitions(tenure-mutate PRIVATE TENURE_CLANG="${LLVM_TOOLS_BINARY_DIR}/clang++")
add_test(NAME mutate_test COMMAND ${PROJECT_SOURCE_DIR}/properties/tests/mutate_test.sh
  $<TARGET_FILE:tenure-mutate> ${CMAKE_CXX_COMPILER})

set(runtime ${PROJECT_SOURCE_DIR}/runtime)
set(copy ${PROJECT_BINARY_DIR}/mutated)

# Parsing the headers is most of the cost, so the sources are read as two units.
set(units)
foreach(unit "runtime;${TENURE_CORE_SOURCES};${TENURE_SYCL_SOURCES}" "adapter;${TENURE_ADAPTER_SOURCES}")
  list(POP_FRONT unit name)
  list(TRANSFORM unit REPLACE "(.+)" "#include \"${runtime}/\\1\"\n")
  list(JOIN unit "" text)
  file(GENERATE OUTPUT ${name}.cpp CONTENT "${text}")
  list(APPEND units ${name}.cpp)
endforeach()

file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${runtime} ${runtime}/src/*)
list(TRANSFORM files PREPEND ${runtime}/ OUTPUT_VARIABLE originals)
list(TRANSFORM files PREPEND ${copy}/ OUTPUT_VARIABLE copies)
add_custom_command(OUTPUT ${copy}/src/mutants.list ${copies}
  COMMAND tenure-mutate ${runtime}/src ${copy}/src core sycl liboffload -- ${units} --
          -std=c++20 -I${runtime}/include -I${runtime}/internal -I${runtime}/src -isystem ${LLVM_INCLUDE_DIRS}
  DEPENDS tenure-mutate ${originals})
add_custom_target(mutated-sources DEPENDS ${copy}/src/mutants.list)

set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${copy})
tenure_runtime_subject(mutated-core ${copy} EXCLUDE_FROM_ALL)
tenure_adapter_subjects(mutated-adapter ${copy} mutated-core EXCLUDE_FROM_ALL)
# The SYCL subject takes the core as it is already compiled.
set(interface ${PROJECT_SOURCE_DIR}/executor/subject/runtime_subject.cpp)
set_source_files_properties(${interface} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set(TENURE_CORE_SOURCES "")
tenure_runtime_subject(mutated-sycl ${copy} SYCL EXCLUDE_FROM_ALL)
target_sources(mutated-sycl PRIVATE $<FILTER:$<TARGET_OBJECTS:mutated-core>,EXCLUDE,runtime_subject>)
add_library(mutant-switch SHARED EXCLUDE_FROM_ALL switch.cpp)
foreach(subject mutated-core mutated-sycl mutated-adapter-22 mutated-adapter-23 mutated-adapter-trunk)
  target_link_libraries(${subject} PRIVATE mutant-switch)
endforeach()
foreach(subject mutated-core mutated-sycl mutated-adapter-22)
  target_compile_options(${subject} PRIVATE -w -g0 -include ${CMAKE_CURRENT_SOURCE_DIR}/switch.h)
  add_dependencies(${subject} mutated-sources)
endforeach()

# libtenure.so from the same objects, for the programs that are searched.
add_library(mutated-runtime SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:mutated-adapter-22>
  $<FILTER:$<TARGET_OBJECTS:mutated-core>,EXCLUDE,runtime_subject> $<TARGET_OBJECTS:mutated-sycl>
  $<TARGET_OBJECTS:tenure_base_objects>)
set_target_properties(mutated-runtime PROPERTIES
  OUTPUT_NAME tenure SOVERSION ${TENURE_ABI} LINKER_LANGUAGE CXX)
target_link_libraries(mutated-runtime PRIVATE mutant-switch tenure-instrument llvm_object)
target_link_options(mutated-runtime PRIVATE $<TARGET_PROPERTY:tenure,LINK_OPTIONS>
  LINKER:--allow-multiple-definition)
add_dependencies(mutated-runtime tenure-exit tenure-mock)
add_custom_command(TARGET mutated-runtime POST_BUILD
  COMMAND ln -sf $<TARGET_FILE:tenure-exit> $<TARGET_FILE:tenure-mock> ${copy})

add_executable(tenure-score EXCLUDE_FROM_ALL score.cpp trials.cpp)
target_link_libraries(tenure-score PRIVATE fast_allocator tenure_properties llvm_object)

add_custom_target(generated-mutants
  DEPENDS tenure-score ${TENURE_RUN_LIBRARIES} mutated-runtime
          mutated-core mutated-sycl mutated-adapter-22 mutated-adapter-trunk)
