add_executable(tenure-bench search.cpp)
target_link_libraries(tenure-bench PRIVATE fast_allocator tenure_properties benchmark::benchmark)
# Google Benchmark names its statics with __COUNTER__.
target_compile_options(tenure-bench PRIVATE -Wno-c2y-extensions)
