# liboffload's functions and the lines of a trace, for the checker in a program and for the reader.
add_library(tenure_trace_format STATIC src/functions.cpp src/records.cpp)
target_include_directories(tenure_trace_format PUBLIC src)
target_include_directories(tenure_trace_format SYSTEM PRIVATE ${TENURE_RAPIDJSON})
# RapidJSON 1.1 adds to the null pointer of an empty buffer.
set_source_files_properties(src/records.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=pointer-overflow)
target_link_libraries(tenure_trace_format PUBLIC tenure_validation tenure_base liboffload_api)

tenure_part(tenure_checker
  src/child.cpp src/line_reader.cpp src/offload_text.cpp src/record_reader.cpp src/run.cpp
  src/session.cpp src/stack_table.cpp src/trace_analyzer.cpp src/trace_page.cpp
  src/fork_server.cpp src/printed_calls.cpp src/program_file.cpp src/program_runner.cpp src/watchdog.cpp
  USES tenure_report tenure_scheduler)
target_link_libraries(tenure_checker PRIVATE tenure_trace_format llvm_object)
# The C library's <elf.h> makes macros of the names that LLVM's declares.
set_source_files_properties(src/program_file.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# lib/tenure: what `tenure run` puts into a program.
set(home ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenure)
add_library(tenure-redirect MODULE shim/redirect.cpp)
set_target_properties(tenure-redirect PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${home})
target_include_directories(tenure-redirect PRIVATE src ${PROJECT_SOURCE_DIR}/runtime/src)
# The loader gives it a namespace of its own, where no sanitizer's runtime is.
target_compile_options(tenure-redirect PRIVATE -fno-sanitize=all -fno-exceptions -U_GLIBCXX_ASSERTIONS)
target_link_options(tenure-redirect PRIVATE -fno-sanitize=all -nostdlib++ LINKER:--as-needed)

add_library(tenure_shim OBJECT
  shim/interception.cpp shim/process_chooser.cpp shim/process_log.cpp shim/process_state.cpp
  shim/stacks.cpp
  accesses/access_checks.cpp accesses/actor.cpp accesses/command_order.cpp accesses/host_accesses.cpp
  accesses/item_order.cpp accesses/kernel_checker.cpp accesses/kernel_crash.cpp accesses/shadow.cpp
  accesses/site_streams.cpp accesses/barrier_waits.cpp)
target_include_directories(tenure_shim PUBLIC shim accesses)
target_link_libraries(tenure_shim PUBLIC tenure_trace_format tenure_scheduler Threads::Threads ${CMAKE_DL_LIBS})
set(libraries tenure-redirect)
foreach(version ${TENURE_APIS})
  set(target tenure-checker-${version})
  add_library(${target} MODULE shim/entry_points.cpp)
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME tenure-checker LIBRARY_OUTPUT_DIRECTORY ${home}/${version})
  target_compile_definitions(${target} PRIVATE TENURE_MAJOR=$<IF:$<STREQUAL:${version},trunk>,24,${version}>)
  target_link_libraries(${target} PRIVATE tenure_shim)
  target_link_options(${target} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic LINKER:--entry=tenurePassOn
    LINKER:--version-script=${PROJECT_SOURCE_DIR}/mockoffload/dropin/exports.map)
  list(APPEND libraries ${target} tenure-dropin-${version})
endforeach()
# The loader matches a name against what is loaded, and must not come to the library behind.
target_link_options(tenure-checker-22 PRIVATE LINKER:-soname,libLLVMOffload.so.22.1)
target_link_options(tenure-checker-23 PRIVATE LINKER:-soname,libLLVMOffload.so.23.1)
target_link_options(tenure-checker-trunk PRIVATE LINKER:-soname,libLLVMOffload.so.24.0)
# An empty library that is never loaded. It only gives the checker a need of its name (src/environment.h).
file(CONFIGURE OUTPUT empty.c CONTENT "typedef int Nothing;\n")
add_library(tenure-behind SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(tenure-behind PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenure-checker-trunk PRIVATE
  -Wl,--push-state,--no-as-needed tenure-behind -Wl,--pop-state)

if(TARGET tenure-scheduler)
  list(APPEND libraries tenure-scheduler)
endif()
set(TENURE_RUN_LIBRARIES ${libraries} PARENT_SCOPE)
