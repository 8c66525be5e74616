tenure_part(tenure_properties
  src/explorer.cpp src/searcher.cpp
  src/generator.cpp src/generator_state.cpp src/random_declarations.cpp src/random_steps.cpp
  src/random_verbs.cpp
  src/confirm.cpp src/edits.cpp src/explore.cpp src/nearby.cpp src/replay.cpp src/report.cpp
  src/scenario_target.cpp src/search.cpp src/shrinker.cpp src/timeline.cpp
  src/program_report.cpp src/program_target.cpp src/schedule.cpp src/schedule_shrinker.cpp
  USES tenure_base tenure_checker tenure_executor tenure_report rapidcheck)
target_link_libraries(tenure_properties PRIVATE llvm_object)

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

# The subject that `coverage` measures.
tenure_runtime_subject(tenure-covered ${PROJECT_SOURCE_DIR}/runtime EXCLUDE_FROM_ALL)
set(counters -fprofile-instr-generate -fprofile-continuous)
target_compile_options(tenure-covered PRIVATE ${counters} -fcoverage-mapping -O1)
target_link_options(tenure-covered PRIVATE ${counters})
