set(TENURE_PREFIX ${PROJECT_BINARY_DIR} CACHE INTERNAL "")
include(${CMAKE_CURRENT_LIST_DIR}/TenureFunctions.cmake)

# A target, because the project that calls tenure_add_subject has none of this one's variables.
add_library(tenure_subject INTERFACE)
target_compile_options(tenure_subject INTERFACE ${TENURE_ADDRESS_FLAGS})
target_include_directories(tenure_subject INTERFACE ${PROJECT_SOURCE_DIR}/executor/subject/include)

# tenure_runtime_subject(NAME RUNTIME_FOLDER [SYCL] [EXCLUDE_FROM_ALL])
# The runtime whose sources are in RUNTIME_FOLDER, as a subject: through its core or its SYCL API.
function(tenure_runtime_subject name folder)
  cmake_parse_arguments(PARSE_ARGV 2 arg SYCL "" "")
  set(sources ${TENURE_CORE_SOURCES})
  set(api runtime)
  if(arg_SYCL)
    list(APPEND sources ${TENURE_SYCL_SOURCES})
    set(api sycl)
  endif()
  list(TRANSFORM sources PREPEND ${folder}/)
  tenure_scheduled_library(${name} ${arg_UNPARSED_ARGUMENTS} ${sources}
    ${PROJECT_SOURCE_DIR}/executor/subject/${api}_subject.cpp)
  target_include_directories(${name} PRIVATE ${folder}/src ${PROJECT_SOURCE_DIR}/executor/include)
  target_compile_definitions(${name} PRIVATE _GLIBCXX_ASSERTIONS) # A bad index is then a crash.
  target_link_libraries(${name} PRIVATE tenure_base llvm_headers)
  if(arg_SYCL) # std::thread's start and detach (executor/src/command_steps.cpp).
    target_link_options(${name} PRIVATE LINKER:--wrap=_ZNSt6thread6detachEv
      LINKER:--wrap=_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE)
  endif()
endfunction()
