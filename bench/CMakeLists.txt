add_executable(tenure-bench search.cpp)
target_link_libraries(tenure-bench PRIVATE fast_allocator tenure_properties benchmark::benchmark)
# Google Benchmark names its statics with __COUNTER__.
target_compile_options(tenure-bench PRIVATE -Wno-c2y-extensions)

add_executable(tenure-bench-checker checker.cpp)
target_include_directories(tenure-bench-checker PRIVATE ../checker/src ../checker/tests)
target_link_libraries(tenure-bench-checker PRIVATE
  liboffload_api ${LLVM_LIBRARY_DIR}/libLLVMOffload.so ${CMAKE_DL_LIBS})
tenure_hw_suite(checked-launch
  COMMAND [[CLIENT_IMAGE=$(echo "lib/kernels/$TENURE_HW_TARGET"/contract-*) \
    tenure run --offload liboffload -- tenure-bench-checker launch]]
  WITH tenure-tool ${TENURE_RUN_LIBRARIES} tenure-bench-checker)
