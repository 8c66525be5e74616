add_executable(tenure-tool src/checking.cpp src/ci.cpp src/fuzz.cpp src/listing.cpp src/main.cpp src/merge.cpp
  src/results.cpp src/running.cpp src/shard_record.cpp)
set_target_properties(tenure-tool PROPERTIES OUTPUT_NAME tenure)
target_link_libraries(tenure-tool PRIVATE
  fast_allocator tenure_properties llvm_object CLI11::CLI11 nlohmann_json::nlohmann_json)
if(NOT TENURE_SANITIZER STREQUAL "thread")
  add_dependencies(tenure-tool ${TENURE_RUN_LIBRARIES})
endif()
