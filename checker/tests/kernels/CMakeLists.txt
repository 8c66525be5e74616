set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkernel-checks-library.so)
tenure_sycl_binary(kernel-checks-library ${library} library.cpp TARGETS mock
  OPTIONS --instrument -g -fPIC LINK --instrument -shared)
tenure_sycl_binary(kernel_checks ${PROJECT_BINARY_DIR}/tests/kernel_checks
  barriers.cpp main.cpp memory.cpp races.cpp scopes.cpp TARGETS mock OPTIONS --instrument -g LINK --instrument)
add_dependencies(kernel-checks-library tenure-instrument)
add_dependencies(kernel_checks kernel-checks-library)
foreach(how run fuzz)
  add_test(NAME kernel_checks_${how}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.sh ${PROJECT_BINARY_DIR} ${how})
endforeach()

set(program ${PROJECT_BINARY_DIR}/tests/plain_kernels)
tenure_sycl_binary(plain_kernels ${program} main.cpp plain.cpp TARGETS mock)
set(sanitizers -fsanitize=address,undefined)
tenure_sycl_binary(plain_kernels_sanitized ${program}-sanitized main.cpp plain.cpp TARGETS mock
  OPTIONS ${sanitizers} LINK ${sanitizers})
add_test(NAME plain_kernels COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/plain_test.sh ${PROJECT_BINARY_DIR})
