add_compile_definitions(TENURE_VERSION="${PROJECT_VERSION}")

add_executable(tenure-tool src/checking.cpp src/ci.cpp src/command_line.cpp src/fuzz.cpp src/listing.cpp
  src/main.cpp src/merge.cpp src/options.cpp src/results.cpp src/running.cpp src/shard_record.cpp)
set_target_properties(tenure-tool PROPERTIES OUTPUT_NAME tenure)
target_link_libraries(tenure-tool PRIVATE
  fast_allocator tenure_checker tenure_properties llvm_object CLI11::CLI11)
add_dependencies(tenure-tool tenure-instrument ${TENURE_RUN_LIBRARIES})

if(TARGET tenure_compiler)
  add_executable(tenure-c++ src/cxx.cpp)
  target_link_libraries(tenure-c++ PRIVATE tenure_compiler)
  # It finds the headers and the library beside its own folder.
  add_dependencies(tenure-c++ tenure tenure-instrument tenure-mock)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_BINARY_DIR}/include SYMBOLIC)
endif()
