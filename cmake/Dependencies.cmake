find_package(LLVM 22.1 REQUIRED CONFIG HINTS /usr/lib/llvm-22)
find_package(Threads REQUIRED)
set(Boost_USE_STATIC_LIBS ON)
find_package(Boost 1.81 REQUIRED CONFIG COMPONENTS context)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(GTest REQUIRED)
find_path(TENURE_RAPIDJSON rapidjson/reader.h REQUIRED)

add_library(llvm_headers INTERFACE)
target_include_directories(llvm_headers SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# Static and unexported, so that it cannot clash with the libLLVM that liboffload brings.
add_library(llvm_object INTERFACE)
target_link_libraries(llvm_object INTERFACE llvm_headers LLVMObject LLVMSupport)
target_link_options(llvm_object INTERFACE LINKER:--as-needed
  $<$<NOT:$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>>:LINKER:--exclude-libs=ALL>)

# The search makes and frees small objects all the time. A sanitizer brings its own allocator.
add_library(fast_allocator INTERFACE)
if(NOT TENURE_SANITIZER)
  find_library(TENURE_MIMALLOC mimalloc REQUIRED)
  target_link_libraries(fast_allocator INTERFACE
    -Wl,--push-state,--no-as-needed ${TENURE_MIMALLOC} -Wl,--pop-state)
endif()

if(TENURE_TESTS)
  find_package(benchmark REQUIRED)
  enable_testing()
endif()
