# For bench/kernels alone.
set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tenure-bench-kernels)
tenure_sycl_binary(bench-kernels ${program} mock_kernels.cpp TARGETS mock OPTIONS -O2)
tenure_sycl_binary(bench-kernels-checked ${program}-checked mock_kernels.cpp TARGETS mock
  OPTIONS -O2 --instrument LINK --instrument)
add_dependencies(bench-kernels tenure-mock)
add_dependencies(bench-kernels-checked tenure-instrument)
add_executable(tenure-bench-opencl opencl_kernels.cpp)
target_link_libraries(tenure-bench-opencl PRIVATE OpenCL)
set_target_properties(bench-kernels bench-kernels-checked tenure-bench-opencl PROPERTIES EXCLUDE_FROM_ALL ON)
