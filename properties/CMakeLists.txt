tenure_part(tenure_properties
  src/explorer.cpp src/searcher.cpp
  src/generator.cpp src/generator_state.cpp src/random_declarations.cpp src/random_steps.cpp
  src/random_verbs.cpp
  src/confirm.cpp src/conflicts.cpp src/edits.cpp src/explore.cpp src/nearby.cpp src/replay.cpp src/report.cpp
  src/scenario_target.cpp src/search.cpp src/shrinker.cpp src/timeline.cpp
  src/program_report.cpp src/program_target.cpp src/schedule.cpp src/schedule_shrinker.cpp
  src/sycl/judge.cpp src/sycl/kit.cpp src/sycl/plan.cpp src/sycl/random_scenario.cpp
  src/sycl/sycl_target.cpp
  USES tenure_base tenure_checker tenure_executor tenure_report rapidcheck)
target_link_libraries(tenure_properties PRIVATE llvm_object)

# The interpreter of `--sycl` is built by the user's compiler, so the library has it as text.
set(sources "")
foreach(name files.h interpreter.cpp parts.h probe.cpp thread.h work.h)
  file(READ sycl/${name} text)
  string(APPEND sources "{\"${name}\", R\"source(${text})source\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS sycl/${name})
endforeach()
file(CONFIGURE OUTPUT sycl_interpreter.h @ONLY
  CONTENT "inline constexpr struct { const char *name, *text; } syclInterpreterSources[]{\n@sources@};\n")
target_include_directories(tenure_properties SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# Never built: it tells clang-tidy how to read those sources.
add_library(sycl-interpreter-lint OBJECT EXCLUDE_FROM_ALL sycl/interpreter.cpp sycl/probe.cpp)
set_target_properties(sycl-interpreter-lint PROPERTIES CXX_STANDARD 17)
target_compile_options(sycl-interpreter-lint PRIVATE -Wno-conversion -Xclang -fsycl-is-host
  -DTENURE_HAS_CONTEXTS -DTENURE_HAS_FILLS -DTENURE_HAS_COPIES -DTENURE_HAS_POLLS)
target_link_libraries(sycl-interpreter-lint PRIVATE tenure_headers)

# mutants/run patches a copy of the runtime's sources here, and builds this from it.
set(copy ${PROJECT_BINARY_DIR}/mutant)
set(copied ${TENURE_CORE_SOURCES} ${TENURE_SYCL_SOURCES})
list(TRANSFORM copied PREPEND ${copy}/runtime/)
set_source_files_properties(${copied} PROPERTIES GENERATED TRUE)
tenure_runtime_subject(tenure-mutant ${copy}/runtime EXCLUDE_FROM_ALL)
# A patch then costs a part of the runtime, and not the whole.
set_target_properties(tenure-mutant PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
# A patch may leave a variable unused.
target_compile_options(tenure-mutant PRIVATE -w)
# For a patch that says `Subject: sycl`. It takes the core as that is already compiled.
set_source_files_properties(${PROJECT_SOURCE_DIR}/executor/subject/runtime_subject.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
block()
  set(TENURE_CORE_SOURCES "")
  tenure_runtime_subject(tenure-sycl-mutant ${copy}/runtime SYCL EXCLUDE_FROM_ALL)
endblock()
target_sources(tenure-sycl-mutant PRIVATE $<FILTER:$<TARGET_OBJECTS:tenure-mutant>,EXCLUDE,runtime_subject>)
target_compile_options(tenure-sycl-mutant PRIVATE -w)

if(TENURE_TESTS AND NOT TENURE_SANITIZER)
  add_subdirectory(mutants/generated)
endif()

# The subject that `coverage` measures. Its plain accesses are not watched, because the counters race.
tenure_runtime_subject(tenure-covered ${PROJECT_SOURCE_DIR}/runtime EXCLUDE_FROM_ALL)
set(counters -fprofile-instr-generate -fprofile-continuous)
target_compile_options(tenure-covered PRIVATE ${counters} -fcoverage-mapping -O1
  "SHELL:-mllvm -tsan-instrument-memory-accesses=0")
target_link_options(tenure-covered PRIVATE ${counters})
