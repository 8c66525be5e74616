# lib/tenure/VERSION/libLLVMOffload.so: the mock in liboffload's place.
add_library(tenure_dropin OBJECT objects.cpp queries.cpp registered_memory.cpp)
add_library(tenure_dropin_before_trunk OBJECT before_trunk.cpp)
add_library(tenure_dropin_since_23 OBJECT since23.cpp)
foreach(objects tenure_dropin tenure_dropin_before_trunk tenure_dropin_since_23)
  target_link_libraries(${objects} PUBLIC tenure_mock tenure_base liboffload_api)
endforeach()

add_library(tenure-dropin-22 SHARED llvm22.cpp $<TARGET_OBJECTS:tenure_dropin_before_trunk>)
add_library(tenure-dropin-23 SHARED llvm23.cpp $<TARGET_OBJECTS:tenure_dropin_before_trunk>
  $<TARGET_OBJECTS:tenure_dropin_since_23>)
add_library(tenure-dropin-trunk SHARED trunk.cpp $<TARGET_OBJECTS:tenure_dropin_since_23>)
foreach(version ${TENURE_APIS})
  set_target_properties(tenure-dropin-${version} PROPERTIES OUTPUT_NAME LLVMOffload
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenure/${version})
  target_link_libraries(tenure-dropin-${version} PRIVATE tenure_dropin)
  target_link_options(tenure-dropin-${version} PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
set_target_properties(tenure-dropin-22 PROPERTIES SOVERSION 22.1)
set_target_properties(tenure-dropin-23 PROPERTIES SOVERSION 23.1)
