set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkernel-checks-library.so)
tenure_sycl_binary(kernel-checks-library ${library} library.cpp TARGETS mock
  OPTIONS --instrument -g -fPIC LINK --instrument -shared)
tenure_sycl_binary(kernel_checks ${PROJECT_BINARY_DIR}/tests/kernel_checks
  main.cpp memory.cpp races.cpp scopes.cpp TARGETS mock OPTIONS --instrument -g LINK --instrument)
add_dependencies(kernel-checks-library tenure-instrument)
add_dependencies(kernel_checks kernel-checks-library)
foreach(how run fuzz)
  add_test(NAME kernel_checks_${how}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/kernels_test.sh ${PROJECT_BINARY_DIR} ${how})
endforeach()
