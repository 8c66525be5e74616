add_executable(tenure-tool src/listing.cpp src/main.cpp src/results.cpp src/running.cpp)
set_target_properties(tenure-tool PROPERTIES OUTPUT_NAME tenure)
target_link_libraries(tenure-tool PRIVATE
  fast_allocator tenure_properties llvm_headers CLI11::CLI11 nlohmann_json::nlohmann_json)
