# lib/tenure/22/libLLVMOffload.so.22.1 and lib/tenure/trunk/libLLVMOffload.so: the mock in
# liboffload's place.
add_library(tenure_dropin OBJECT objects.cpp queries.cpp)
target_link_libraries(tenure_dropin PUBLIC tenure_mock tenure_base liboffload_api)

add_library(tenure-dropin-22 SHARED llvm22.cpp)
add_library(tenure-dropin-trunk SHARED trunk.cpp)
foreach(version 22 trunk)
  set_target_properties(tenure-dropin-${version} PROPERTIES OUTPUT_NAME LLVMOffload
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenure/${version})
  target_link_libraries(tenure-dropin-${version} PRIVATE tenure_dropin)
  target_link_options(tenure-dropin-${version} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
set_target_properties(tenure-dropin-22 PROPERTIES SOVERSION 22.1)
