add_library(tenure-atomic-points MODULE subject/atomic_points.cpp)
target_link_libraries(tenure-atomic-points PRIVATE llvm_headers)
# clang loads it, and clang is built with no sanitizer.
target_compile_options(tenure-atomic-points PRIVATE -fno-sanitize=all -U_GLIBCXX_ASSERTIONS -O0)

add_library(tenure-blank MODULE subject/blank_library.c)
target_compile_options(tenure-blank PRIVATE -fno-sanitize=all)

tenure_runtime_subject(tenure-subject ${PROJECT_SOURCE_DIR}/runtime)
tenure_runtime_subject(tenure-sycl-subject ${PROJECT_SOURCE_DIR}/runtime SYCL)

tenure_part(tenure_executor
  src/audit.cpp src/block_runner.cpp src/case.cpp src/scenario_chooser.cpp src/executor.cpp src/expectations.cpp
  src/command_steps.cpp src/call_interceptor.cpp src/own_process.cpp src/run_log.cpp src/sandbox.cpp
  src/step_interpreter.cpp src/fork_step.cpp src/query_steps.cpp src/work_steps.cpp
  src/image_builder.cpp src/library_pages.cpp src/light_libraries.cpp src/probe_code.cpp
  src/real_libraries.cpp
  src/external/external_runtime.cpp src/external/external_subject.cpp
  src/gpu/devices.cpp src/gpu/gpu.cpp src/gpu/prebuilt.cpp
  USES tenure_report tenure_scenarios tenure_subject_hooks)
target_link_libraries(tenure_executor PRIVATE llvm_object)
target_include_directories(tenure_executor PRIVATE subject/include)
add_dependencies(tenure_executor tenure-blank tenure-subject)
