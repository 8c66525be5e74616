# The work of tenure-c++.
add_library(tenure_compiler STATIC
  command_line.cpp compile.cpp device_link.cpp driver.cpp host_file.cpp link.cpp lowering.cpp
  workspace.cpp)
target_include_directories(tenure_compiler PUBLIC ..)
target_link_libraries(tenure_compiler PRIVATE tenure_base llvm_object
  LLVMAnalysis LLVMBitReader LLVMBitWriter LLVMDemangle LLVMLinker LLVMTransformUtils)
set(TENURE_LIBCLC /usr/lib/clc CACHE PATH "The folder of libclc's bitcode")
set_source_files_properties(lowering.cpp PROPERTIES
  COMPILE_DEFINITIONS TENURE_LIBCLC="${TENURE_LIBCLC}")
