include(kernels.cmake)

add_executable(tenure-bench scenarios.cpp search.cpp)
target_link_libraries(tenure-bench PRIVATE fast_allocator tenure_properties benchmark::benchmark)
# Google Benchmark names its statics with __COUNTER__.
target_compile_options(tenure-bench PRIVATE -Wno-c2y-extensions)

add_executable(tenure-bench-program small_program.cpp)
add_dependencies(tenure-bench tenure-bench-program ${TENURE_RUN_LIBRARIES})

add_executable(tenure-bench-checker checker.cpp)
target_include_directories(tenure-bench-checker PRIVATE ../checker/src ../checker/tests)
target_link_libraries(tenure-bench-checker PRIVATE
  liboffload_api ${LLVM_LIBRARY_DIR}/libLLVMOffload.so ${CMAKE_DL_LIBS})
tenure_hw_suite(checked-launch
  COMMAND [[[ "$TENURE_HW_API" = 22 ] || { echo "its client is for liboffload 22" && exit 77; }
    CLIENT_IMAGE=$(echo "lib/kernels/$TENURE_HW_TARGET"/contract-*) \
    tenure run --offload liboffload -- tenure-bench-checker launch]]
  WITH tenure-tool ${TENURE_RUN_LIBRARIES} tenure-bench-checker)

# It looks inside the runtime, and so has its own copy.
add_executable(tenure-bench-runtime runtime.cpp
  $<TARGET_OBJECTS:tenure> $<TARGET_OBJECTS:tenure_base_objects>)
target_include_directories(tenure-bench-runtime PRIVATE ../runtime/internal ../runtime/src)
target_compile_options(tenure-bench-runtime PRIVATE -Xclang -fsycl-is-host)
target_link_libraries(tenure-bench-runtime PRIVATE tenure_mock llvm_object benchmark::benchmark)
tenure_hw_suite(bench-runtime WITH tenure-bench-runtime
  COMMAND [[tenure-bench-runtime --benchmark_min_time=0.2 --benchmark_out="$RESULTS/runtime.json"]])

set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tenure-bench-gpu)
tenure_sycl_binary(bench-gpu ${program} gpu.cpp TARGETS sm_80 sm_90
  OPTIONS -O2 -isystem${LLVM_INCLUDE_DIRS} LINK ${LLVM_LIBRARY_DIR}/libLLVMOffload.so)
tenure_hw_suite(bench-gpu WITH tenure bench-gpu ${program} kernels.cu NEEDS nvcc
  COMMAND [[nvcc -O3 -cubin -arch="$TENURE_HW_TARGET" bench/kernels.cu -o "$RESULTS/kernels.cubin" &&
            tenure-bench-gpu "$RESULTS/kernels.cubin"]])

set(program ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tenure-bench-habits)
tenure_sycl_binary(bench-habits ${program} habits.cpp TARGETS sm_80 sm_90 OPTIONS -O2)
tenure_hw_suite(bench-habits WITH tenure bench-habits ${program} habits.cu NEEDS nvcc
  COMMAND [[twins=$(mktemp) && trap 'rm "$twins"' EXIT &&
            nvcc -O3 -shared -Xcompiler -fPIC -arch="$TENURE_HW_TARGET" bench/habits.cu -o "$twins" &&
            tenure-bench-habits "$twins"]])
