tenure_test(search_test search_test.cpp USES tenure_properties)

tenure_test(guarantees_test
  guarantees/cache_statements.cpp guarantees/call_statements.cpp guarantees/guarantees_test.cpp
  guarantees/history.cpp guarantees/registry_statements.cpp
  USES tenure_properties)

tenure_test(threads_test threads_test.cpp USES tenure_properties)
add_dependencies(threads_test quirky-subject)
target_compile_definitions(threads_test PRIVATE
  TENURE_QUIRKY_SUBJECT="$<TARGET_FILE:quirky-subject>")

add_subdirectory(${PROJECT_SOURCE_DIR}/examples/subject example-subject)
tenure_add_subject(sloppy-subject sloppy_subject.c)
target_compile_options(sloppy-subject PRIVATE -g1)
tenure_add_subject(wide-subject wide_subject.cpp)
target_compile_options(wide-subject PRIVATE -O0)
add_test(NAME subject_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/subject_test.sh $<TARGET_FILE:tenure-tool> ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}
          ${TENURE_SANITIZER})

add_dependencies(search_test tenure-sycl-subject)
target_compile_definitions(search_test PRIVATE
  TENURE_SYCL_SUBJECT="$<TARGET_FILE:tenure-sycl-subject>")

file(GLOB scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/sycl/*.scenario)
add_test(NAME sycl_scenarios
  COMMAND tenure-tool replay --subject sycl --out findings/sycl ${scenarios})

if(NOT TENURE_SANITIZER)
  add_subdirectory(programs)
  foreach(name exit-needs-no-allocation overlapping-writes-need-no-allocation)
    add_test(NAME explore_${name} COMMAND tenure-tool explore --subject sycl --out findings/${name}
      ${PROJECT_SOURCE_DIR}/scenarios/sycl/${name}.scenario)
  endforeach()
  add_test(NAME sycl_option_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/sycl_option_test.sh
    ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${LLVM_INSTALL_PREFIX})
  foreach(version ${TENURE_APIS})
    add_test(NAME adapter_${version}_search COMMAND tenure-tool fuzz --threads 3 --faults --seed 1 --cases 1500
      --jobs 1 --subject $<TARGET_FILE:tenure-adapter-subject-${version}> --out adapter-${version})
  endforeach()
  add_test(NAME adapter_22_replay COMMAND tenure-tool replay --subject $<TARGET_FILE:tenure-adapter-subject-22>
    --out adapter-22 ${CMAKE_CURRENT_SOURCE_DIR}/deferred-destroy-without-memory.scenario)
endif()
