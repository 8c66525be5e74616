add_executable(tenure-prebuild src/prebuild.cpp)
target_link_libraries(tenure-prebuild PRIVATE tenure_executor)
set_target_properties(tenure-prebuild PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

# The tests here need the first three; the bundle, its own.
set(tested x86_64 gfx90a spirv64)
set(all ${tested} ${TENURE_HW_TARGETS})
list(REMOVE_DUPLICATES all)
foreach(target ${all})
  add_custom_command(OUTPUT ${target}.built DEPENDS tenure-prebuild COMMENT "Kernels for ${target}"
    COMMAND tenure-prebuild ${target} COMMAND ${CMAKE_COMMAND} -E touch ${target}.built)
  add_custom_target(kernels-${target} DEPENDS ${target}.built)
endforeach()
foreach(target x86_64 ${TENURE_HW_TARGETS})
  tenure_hw_add(kernels-${target} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels/${target})
endforeach()

tenure_test(contract_test tests/contract_test.cpp tests/differential_test.cpp tests/edges.cpp
  ../executor/src/gpu/prebuilt.cpp USES tenure tenure_mock rapidcheck)
target_include_directories(contract_test PRIVATE src ../executor/include)
set_tests_properties(contract_test PROPERTIES ENVIRONMENT RC_PARAMS=seed=1)
add_dependencies(contract_test kernels-x86_64)

tenure_test(gpu_search_test tests/search_test.cpp USES tenure_properties)
add_dependencies(gpu_search_test kernels-x86_64 quirky-subject)

add_custom_target(vendor-kernels ALL DEPENDS kernels-gfx90a kernels-spirv64)
add_test(NAME vendor_images_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/vendor_images_test.sh ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels)

add_test(NAME workflows_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/workflows_test.sh)
set_tests_properties(workflows_test PROPERTIES SKIP_RETURN_CODE 77)

tenure_hw_add(tenure-tool tenure tenure-exit tenure-mock tenure-subject tenure-blank ../LICENSE)
tenure_hw_suite(contract WITH contract_test COMMAND [[tests/contract_test --gtest_filter='-Differential.*']])
tenure_hw_suite(differential
  COMMAND [[RC_PARAMS=${RC_PARAMS:-max_success=1000} tests/contract_test --gtest_filter='Differential.*']])
tenure_hw_suite(scenarios WITH ../scenarios/library COMMAND [[
find scenarios/library -name '*.scenario' -print0 | sort -z |
  xargs -0 -P4 -n4 tenure replay --offload liboffload --out "$RESULTS"]])
tenure_hw_suite(search WITH gpu_search_test quirky-subject
  COMMAND [[tests/gpu_search_test --gtest_filter='-*.ReplaysTheLibraryAsWritten']])
set(fuzz [[tenure fuzz --offload liboffload --threads 3 --faults --cases 5000 --out "$RESULTS"]])
tenure_hw_suite(fuzz COMMAND "${fuzz}")
tenure_hw_suite(fuzz-sycl WITH tenure-sycl-subject COMMAND "${fuzz} --subject sycl")
tenure_hw_suite(scenarios-sycl WITH ../scenarios/sycl
  COMMAND [[tenure replay --offload liboffload --subject sycl --out "$RESULTS" scenarios/sycl/*.scenario]])
tenure_hw_suite(fuzz-free-threads COMMAND "${fuzz} --free-threads")
tenure_hw_suite(mutants WITH mutants COMMAND hw-ci/mutants)
