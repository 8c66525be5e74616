tenure_part(tenure_compiler
  src/agreement.cpp src/call_types.cpp
  src/captures.cpp src/command_line.cpp src/compile.cpp src/device_globals.cpp
  src/device_link.cpp src/device_object.cpp src/driver.cpp src/flatten.cpp src/host_file.cpp
  src/kernel_attributes.cpp src/kernel_checks.cpp src/link.cpp src/lowering.cpp src/mock_entry.cpp
  src/mock_lowering.cpp src/spirv_built_ins.cpp src/spirv_to_mock.cpp src/unusable.cpp src/workspace.cpp)
target_link_libraries(tenure_compiler PRIVATE tenure_base llvm_object
  LLVMAnalysis LLVMBitReader LLVMBitWriter LLVMDemangle LLVMipo LLVMLinker LLVMScalarOpts LLVMTransformUtils)
set(TENURE_LIBCLC /usr/lib/clc CACHE PATH "The folder of libclc's bitcode")
target_compile_definitions(tenure_compiler PRIVATE TENURE_LIBCLC="${TENURE_LIBCLC}")

# clang loads it, and has the LLVM that it calls.
add_library(tenure-host-plugin MODULE src/host_plugin.cpp)
target_link_libraries(tenure-host-plugin PRIVATE llvm_headers)
target_compile_options(tenure-host-plugin PRIVATE -O0)
add_dependencies(tenure_compiler tenure-host-plugin)
