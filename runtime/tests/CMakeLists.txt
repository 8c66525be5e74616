add_library(checked-plugin MODULE checked_plugin.cpp)
target_link_libraries(checked-plugin PRIVATE tenure_mock tenure)

add_library(strained-liboffload MODULE strained_liboffload.cpp)
target_link_libraries(strained-liboffload PRIVATE liboffload_api tenure-dropin-22 ${CMAKE_DL_LIBS})
target_link_options(strained-liboffload PRIVATE LINKER:--no-as-needed)

tenure_test(runtime_test adapter_test.cpp fat_binary_test.cpp runtime_test.cpp toolchain_test.cpp
  USES tenure tenure_mock)
add_dependencies(runtime_test strained-liboffload)
target_compile_definitions(runtime_test PRIVATE TENURE_STRAINED="$<TARGET_FILE:strained-liboffload>")
tenure_test(process_test process_test.cpp USES tenure tenure_mock)
add_dependencies(process_test checked-plugin tenure-mock)
target_compile_definitions(process_test PRIVATE
  TENURE_CHECKED_PLUGIN="$<TARGET_FILE:checked-plugin>")
foreach(test runtime_test process_test)
  # libtenure.so does not export it, and tenure_base would bring a second copy of what that does.
  target_sources(${test} PRIVATE ../src/base/temporary_folder.cpp)
  target_include_directories(${test} PRIVATE ../internal)
  target_compile_definitions(${test} PRIVATE TENURE_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
endforeach()

tenure_fuzzer(fat_binary_fuzzer fat_binary_fuzzer.cpp
  ../src/binary/container.cpp ../src/binary/descriptor.cpp ../src/binary/file.cpp
  ../src/binary/identify.cpp
  USES tenure_base llvm_headers CORPUS data)
