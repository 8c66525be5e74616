# The LLVM 22 client is linked with the real library, as a user's would be.
add_executable(client-22 client.cpp)
target_link_libraries(client-22 PRIVATE liboffload_api ${LLVM_LIBRARY_DIR}/libLLVMOffload.so)
add_executable(client-trunk client.cpp)
target_link_libraries(client-trunk PRIVATE liboffload_api tenure-dropin-trunk)
target_compile_definitions(client-trunk PRIVATE TENURE_ON_TRUNK)

set(tool $<TARGET_FILE:tenure-tool>)
foreach(api 22 trunk)
  target_compile_options(client-${api} PRIVATE -O0)
  set_target_properties(client-${api} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME clients_${api}_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/clients_test.sh
    ${tool} $<TARGET_FILE:client-${api}> ${api} mock)
endforeach()

# A program without a sanitizer's runtime cannot load a checker that was built with one.
set(info "")
if(NOT TENURE_SANITIZER)
  set(info ${LLVM_TOOLS_BINARY_DIR}/llvm-offload-device-info)
endif()
add_test(NAME run_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run_test.sh
  ${tool} $<TARGET_FILE:client-22> $<TARGET_FILE:client-trunk> ${info})
add_test(NAME check_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/check_test.sh
  ${tool} $<TARGET_FILE:client-22>)

if(NOT TENURE_SANITIZER)
  add_test(NAME page_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/page_test.sh
    ${tool} $<TARGET_FILE:client-22>)
endif()

tenure_hw_suite(checked-clients
  COMMAND [[checker/tests/clients_test.sh bin/tenure tests/client-22 22 liboffload]]
  WITH tenure-tool ${TENURE_RUN_LIBRARIES} client-22 client.cpp clients_test.sh expect.sh)
