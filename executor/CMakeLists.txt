add_library(tenure-blank MODULE subject/blank_library.c)
target_compile_options(tenure-blank PRIVATE -fno-sanitize=all)

tenure_runtime_subject(tenure-subject ${PROJECT_SOURCE_DIR}/runtime)
tenure_runtime_subject(tenure-sycl-subject ${PROJECT_SOURCE_DIR}/runtime SYCL)

# tenure_adapter_subjects(NAME RUNTIME_FOLDER SUBJECT [EXCLUDE_FROM_ALL])
# NAME-22, NAME-23 and NAME-trunk: SUBJECT over the folder's adapter, and that over the drop-in mock.
function(tenure_adapter_subjects name folder subject)
  list(TRANSFORM TENURE_ADAPTER_SOURCES PREPEND ${folder}/ OUTPUT_VARIABLE sources)
  tenure_scheduled_library(${name}-22 ${ARGN} ${sources}
    ${PROJECT_SOURCE_DIR}/executor/subject/adapter_subject.cpp)
  target_include_directories(${name}-22 PRIVATE ${folder}/src ${PROJECT_SOURCE_DIR}/executor/include)
  foreach(version ${TENURE_APIS})
    if(NOT version STREQUAL "22")
      tenure_scheduled_library(${name}-${version} ${ARGN} $<TARGET_OBJECTS:${name}-22>)
      set_target_properties(${name}-${version} PROPERTIES LINKER_LANGUAGE CXX)
    endif()
    # The executor finds the first two through this library, which itself calls neither.
    target_link_libraries(${name}-${version} PRIVATE -Wl,--push-state,--no-as-needed
      ${subject} tenure-dropin-${version} -Wl,--pop-state tenure_base llvm_headers)
    # tenure_base has the adapter too, with no scheduling points. The first definition is taken.
    target_link_options(${name}-${version} PRIVATE LINKER:--allow-multiple-definition)
  endforeach()
endfunction()
if(NOT TENURE_SANITIZER)
  tenure_adapter_subjects(tenure-adapter-subject ${PROJECT_SOURCE_DIR}/runtime tenure-subject)
endif()

tenure_part(tenure_executor
  src/audit.cpp src/block_runner.cpp src/case.cpp src/scenario_chooser.cpp src/executor.cpp src/expectations.cpp
  src/command_steps.cpp src/call_interceptor.cpp src/own_process.cpp src/run_log.cpp src/sandbox.cpp
  src/buffer_steps.cpp
  src/step_interpreter.cpp src/fork_step.cpp src/kernel_steps.cpp src/query_steps.cpp
  src/work_steps.cpp
  src/image_builder.cpp src/library_pages.cpp src/light_libraries.cpp src/probe_code.cpp
  src/real_libraries.cpp
  src/adapter/adapter_path.cpp
  src/external/external_runtime.cpp src/external/external_subject.cpp src/external/upstream_binary.cpp
  src/gpu/devices.cpp src/gpu/gpu.cpp src/gpu/prebuilt.cpp
  USES tenure_report tenure_scenarios tenure_subject_hooks)
target_link_libraries(tenure_executor PRIVATE llvm_object)
target_include_directories(tenure_executor PRIVATE subject/include)
add_dependencies(tenure_executor tenure-blank tenure-subject)

# It starts the subject's threads in std::thread's place. Since GCC 13 that needs this name.
target_compile_definitions(tenure_executor PRIVATE _GLIBCXX_THREAD_IMPL)
