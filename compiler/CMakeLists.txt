tenure_part(tenure_compiler
  src/command_line.cpp src/compile.cpp src/device_link.cpp src/driver.cpp src/host_file.cpp
  src/link.cpp src/lowering.cpp src/workspace.cpp)
target_link_libraries(tenure_compiler PRIVATE tenure_base llvm_object
  LLVMAnalysis LLVMBitReader LLVMBitWriter LLVMDemangle LLVMipo LLVMLinker LLVMTransformUtils)
set(TENURE_LIBCLC /usr/lib/clc CACHE PATH "The folder of libclc's bitcode")
target_compile_definitions(tenure_compiler PRIVATE TENURE_LIBCLC="${TENURE_LIBCLC}")
