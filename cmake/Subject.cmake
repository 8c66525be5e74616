# A target, because the project that calls tenure_add_subject has none of this one's variables.
add_library(tenure_sanitized INTERFACE)
target_compile_options(tenure_sanitized INTERFACE ${TENURE_SUBJECT_FLAGS} ${TENURE_ADDRESS_FLAGS})

# tenure_scheduled_library(NAME [EXCLUDE_FROM_ALL] SOURCES...)
# A library whose locks, waits, atomics and allocations lead to the harness
# (scenarios/src/threads/hooks.cpp), with no change to its source.
function(tenure_scheduled_library name)
  add_library(${name} SHARED ${ARGN})
  add_dependencies(${name} tenure-atomic-points)
  set_source_files_properties(${ARGN} PROPERTIES
    OBJECT_DEPENDS ${Tenure_BINARY_DIR}/lib/libtenure-atomic-points.so)
  target_link_libraries(${name} PRIVATE tenure_sanitized)
  target_compile_options(${name} PRIVATE -fpass-plugin=$<TARGET_FILE:tenure-atomic-points>)
  foreach(function
      pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
      pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_tryrdlock pthread_rwlock_trywrlock
      pthread_rwlock_unlock
      pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_cond_signal
      pthread_cond_broadcast
      _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE
      _ZNSt18condition_variable10notify_oneEv _ZNSt18condition_variable10notify_allEv
      pthread_once __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort
      syscall sched_yield nanosleep _Znwm _ZdlPvm)
    target_link_options(${name} PRIVATE LINKER:--wrap=${function})
  endforeach()
  # Its own copies of inline functions have the points; the harness's do not.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
endfunction()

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
    ${PROJECT_SOURCE_DIR}/scenarios/subject/${api}_subject.cpp)
  # The same flags for each, so that the compiler cache serves one from another.
  set_target_properties(${name} PROPERTIES DEFINE_SYMBOL "")
  target_include_directories(${name} PRIVATE ${folder}/src ${PROJECT_SOURCE_DIR}/scenarios/include)
  target_link_libraries(${name} PRIVATE tenure_base llvm_headers)
endfunction()

# tenure_add_subject(NAME [LIBOFFLOAD 22|trunk] SOURCES...)
# Your runtime and its `tenureSubject` (tenure/subject.h) as libNAME.so, for `tenure --subject`. List
# every source that locks or uses atomics. It is linked with tenure's liboffload of that version.
function(tenure_add_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" LIBOFFLOAD "")
  if(NOT arg_LIBOFFLOAD)
    set(arg_LIBOFFLOAD 22)
  elseif(NOT arg_LIBOFFLOAD MATCHES "^(22|trunk)$")
    message(FATAL_ERROR "LIBOFFLOAD is '${arg_LIBOFFLOAD}', but it takes 22 or trunk")
  endif()
  tenure_scheduled_library(${name} ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${Tenure_SOURCE_DIR}/scenarios/subject/include)
  target_link_libraries(${name} PRIVATE tenure-dropin-${arg_LIBOFFLOAD})
  # Or a subject that calls none of it, as a first sketch may not, would lose it.
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  if(arg_LIBOFFLOAD STREQUAL "22")
    target_link_libraries(${name} PRIVATE llvm_headers)
  endif()
endfunction()
