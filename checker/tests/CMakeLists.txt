function(tenure_client name source major library)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE liboffload_description ${library})
  target_compile_definitions(${name} PRIVATE TENURE_LIBOFFLOAD_VERSION=${major})
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# The LLVM 22 client is linked with the real library, as a user's would be.
tenure_client(client-22 client.cpp 22 ${LLVM_LIBRARY_DIR}/libLLVMOffload.so)
tenure_client(client-23 client.cpp 23 tenure-dropin-23)
tenure_client(client-trunk client.cpp 24 tenure-dropin-trunk)
tenure_client(libsycl-client libsycl_client.cpp 24 tenure-dropin-trunk)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(tool $<TARGET_FILE:tenure-tool>)
add_test(NAME clients_trunk_test
  COMMAND ${here}/clients_test.sh ${tool} $<TARGET_FILE:client-trunk> trunk mock)
add_test(NAME libsycl_test COMMAND libsycl-client)
add_test(NAME libsycl_checked_test COMMAND ${tool} run -- $<TARGET_FILE:libsycl-client>)
add_test(NAME check_test COMMAND ${here}/check_test.sh ${tool} $<TARGET_FILE:client-22>)

# A program without a sanitizer's runtime cannot load a checker that was built with one.
if(TENURE_SANITIZER)
  return()
endif()

add_test(NAME clients_22_test
  COMMAND ${here}/clients_test.sh ${tool} $<TARGET_FILE:client-22> 22 mock
          ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels/x86_64)
add_dependencies(client-22 kernels-x86_64)
add_test(NAME clients_23_test
  COMMAND ${here}/clients_test.sh ${tool} $<TARGET_FILE:client-23> 23 mock
          ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels/x86_64)
add_test(NAME versions_test COMMAND ${here}/versions_test.sh ${tool} ${LLVM_INCLUDE_DIRS})
add_test(NAME run_test COMMAND ${here}/run_test.sh ${tool} $<TARGET_FILE:client-22>
  $<TARGET_FILE:client-trunk> ${LLVM_TOOLS_BINARY_DIR}/llvm-offload-device-info)
add_test(NAME ci_test COMMAND ${here}/ci_test.sh ${tool} $<TARGET_FILE:client-22>)
add_test(NAME page_test COMMAND ${here}/page_test.sh ${tool} $<TARGET_FILE:client-22>)

# Tenure's own runtime, through its adapter, on each version.
foreach(api ${TENURE_APIS})
  add_test(NAME sycl_checked_${api}_test
    COMMAND ${tool} run --api ${api} -- tests/sycl_test --gtest_brief=1
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  set_tests_properties(sycl_checked_${api}_test PROPERTIES FAIL_REGULAR_EXPRESSION "tenure: ")
endforeach()

tenure_hw_suite(checked-clients
  COMMAND [[checker/tests/clients_test.sh bin/tenure "tests/client-$TENURE_HW_API" "$TENURE_HW_API" \
    liboffload "$PWD/lib/kernels/$TENURE_HW_TARGET"]]
  WITH tenure-tool ${TENURE_RUN_LIBRARIES} client-22 client-23 client-trunk client.cpp clients_test.sh expect.sh)
tenure_hw_suite(checked-sycl
  COMMAND [[tenure run --offload liboffload -- tests/sycl_test --gtest_brief=1]])

if(TARGET tenure-c++)
  add_subdirectory(kernels)
endif()
