tenure_part(tenure_mock
  src/addresses.cpp src/code.cpp src/faults.cpp src/gpu_code.cpp src/layer.cpp src/ledger.cpp
  src/light_code.cpp src/light_image.cpp src/loaded_image.cpp src/mock.cpp src/native_code.cpp src/process_mock.cpp
  src/recorder.cpp src/spirv_code.cpp src/streams.cpp src/work_items.cpp
  USES tenure_validation Boost::context Threads::Threads ${CMAKE_DL_LIBS})
# ASan does not know of its fibers' stacks.
set_source_files_properties(src/work_items.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
# Its types have the names that other sources give to the kinds of handle.
set_source_files_properties(src/mock.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(tenure-mock MODULE src/plugin.cpp)
target_link_libraries(tenure-mock PRIVATE tenure_mock tenure)

add_subdirectory(dropin)
