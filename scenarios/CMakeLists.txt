add_library(tenure-atomic-points MODULE subject/atomic_points.cpp)
target_link_libraries(tenure-atomic-points PRIVATE llvm_headers)
# clang loads it, and clang is built with no sanitizer.
target_compile_options(tenure-atomic-points PRIVATE -fno-sanitize=all -U_GLIBCXX_ASSERTIONS -O0)

add_library(tenure-blank MODULE subject/blank_library.c)
target_compile_options(tenure-blank PRIVATE -fno-sanitize=all)

tenure_runtime_subject(tenure-subject ${PROJECT_SOURCE_DIR}/runtime)
tenure_runtime_subject(tenure-sycl-subject ${PROJECT_SOURCE_DIR}/runtime SYCL)


tenure_part(tenure_scenarios
  src/executor/actor.cpp src/executor/actor_fork.cpp src/executor/actor_work.cpp
  src/executor/audit.cpp
  src/executor/case.cpp src/executor/director.cpp
  src/executor/executor.cpp src/executor/expectations.cpp src/executor/gate.cpp
  src/executor/library_pages.cpp src/executor/light_libraries.cpp src/executor/narrator.cpp
  src/executor/probe_code.cpp src/executor/real_libraries.cpp src/executor/sandbox.cpp
  src/executor/own_process.cpp src/executor/trail.cpp src/executor/workshop.cpp
  src/format/read.cpp src/format/scenario.cpp src/format/syntax.cpp src/format/words.cpp
  src/format/write.cpp
  src/foreign/foreign.cpp src/foreign/subject.cpp
  src/gpu/devices.cpp src/gpu/gpu.cpp src/gpu/prebuilt.cpp
  src/threads/heap.cpp src/threads/hooks.cpp src/threads/sanitizers.cpp src/threads/scheduler.cpp
  USES tenure_mock tenure_base)
# LLVM's headers make macros of the names that it declares.
set_source_files_properties(src/threads/sanitizers.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tenure_scenarios PRIVATE llvm_object)
target_include_directories(tenure_scenarios PRIVATE subject/include)
target_link_options(tenure_scenarios INTERFACE
  LINKER:--export-dynamic-symbol=__wrap_*,--export-dynamic-symbol=tenureAtomicPoint)
add_dependencies(tenure_scenarios tenure-blank tenure-subject)
