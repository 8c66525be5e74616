# What other projects call, whether tenure is installed or a part of their build (docs/install.md).
# TENURE_PREFIX is the folder that holds its bin/ and lib/.

# add_sycl_to_target(TARGET target [SOURCES files...] [SYCL_TARGETS mock sm_90...])
# Has tenure-c++ compile and link the target. All of its C++ sources may use SYCL, so SOURCES, which
# other SYCL compilers need, changes nothing.
function(add_sycl_to_target)
  cmake_parse_arguments(PARSE_ARGV 0 arg "" TARGET "SOURCES;SYCL_TARGETS")
  if(NOT TARGET "${arg_TARGET}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: add_sycl_to_target(TARGET target [SYCL_TARGETS targets...])")
  endif()
  set(launcher ${TENURE_PREFIX}/bin/tenure-c++ --in-place-of)
  set_target_properties(${arg_TARGET} PROPERTIES
    CXX_COMPILER_LAUNCHER "${launcher}" CXX_LINKER_LAUNCHER "${launcher}" TENURE_SYCL ON)
  add_dependencies(${arg_TARGET} Tenure::compiler)
  if(arg_SYCL_TARGETS)
    list(JOIN arg_SYCL_TARGETS , targets)
    target_compile_options(${arg_TARGET} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fsycl-targets=${targets}>)
  endif()
endfunction()

# tenure_add_search(TARGET [NAME test] [CASES n] [SEED n] [OPTIONS flags...] [ARGS arguments...])
# A CTest test, by default TARGET-search, that searches the program with `tenure fuzz` and OPTIONS.
# It runs 1,000 cases from seed 1, and saves its findings in findings/NAME of the build folder.
function(tenure_add_search target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME;CASES;SEED" "OPTIONS;ARGS")
  if(NOT TARGET "${target}" OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: tenure_add_search(TARGET [NAME test] [CASES n] [SEED n] "
                        "[OPTIONS flags...] [ARGS arguments...])")
  endif()
  foreach(default IN ITEMS "NAME;${target}-search" "CASES;1000" "SEED;1")
    list(POP_FRONT default keyword)
    if(NOT DEFINED arg_${keyword})
      set(arg_${keyword} ${default})
    endif()
  endforeach()
  add_test(NAME ${arg_NAME} COMMAND $<TARGET_FILE:Tenure::tenure> fuzz --seed ${arg_SEED} --cases ${arg_CASES} --jobs 1
    --out ${CMAKE_CURRENT_BINARY_DIR}/findings/${arg_NAME} ${arg_OPTIONS}
    -- $<TARGET_FILE:${target}> ${arg_ARGS})
endfunction()

# The compiler is to call ThreadSanitizer's functions, but the link is not to have that runtime.
# clang's driver is not told, because it would refuse ASan beside it.
# tenure-c++ has an option of its own, which reaches the kernels too.
function(_tenure_instrument_sources target)
  set(sycl "$<AND:$<BOOL:$<TARGET_PROPERTY:TENURE_SYCL>>,$<COMPILE_LANGUAGE:CXX>>")
  target_compile_options(${target} PRIVATE "$<${sycl}:--instrument>")
  foreach(language C CXX)
    target_compile_options(${target} PRIVATE
      "$<$<AND:$<NOT:${sycl}>,$<COMPILE_LANG_AND_ID:${language},GNU>>:SHELL:-fplt -fsanitize=thread -Wno-tsan>"
      "$<$<AND:$<NOT:${sycl}>,$<COMPILE_LANG_AND_ID:${language},Clang>>:SHELL:-fplt -Xclang -fsanitize=thread>")
  endforeach()
endfunction()

# tenure_instrument(TARGET)
# Makes the target's accesses to memory visible to `tenure fuzz`, and with add_sycl_to_target those of
# its kernels. It still runs alone.
function(tenure_instrument target)
  if(NOT TARGET "${target}" OR ARGN)
    message(FATAL_ERROR "usage: tenure_instrument(TARGET)")
  endif()
  _tenure_instrument_sources(${target})
  # These suit either signature of target_link_libraries, and reach the users of a static library.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES Tenure::instrument)
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES Tenure::instrument)
  # Kernels are instrumented at the link.
  set(reach PRIVATE)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    set(reach INTERFACE)
  endif()
  target_link_options(${target} ${reach} "$<$<BOOL:$<TARGET_PROPERTY:TENURE_SYCL>>:--instrument>")
endfunction()

# tenure_scheduled_library(NAME [EXCLUDE_FROM_ALL] SOURCES...)
# A library whose locks, waits, accesses and allocations lead to the harness
# (scheduler/hooks), with no change to its source. It is not public.
function(tenure_scheduled_library name)
  add_library(${name} SHARED ${ARGN})
  target_link_libraries(${name} PRIVATE Tenure::subject)
  _tenure_instrument_sources(${name})
  foreach(function
      pthread_mutex_lock pthread_mutex_trylock pthread_mutex_unlock
      pthread_rwlock_rdlock pthread_rwlock_wrlock pthread_rwlock_tryrdlock pthread_rwlock_trywrlock
      pthread_rwlock_unlock
      pthread_cond_wait pthread_cond_timedwait pthread_cond_clockwait pthread_cond_signal
      pthread_cond_broadcast
      _ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE
      _ZNSt18condition_variable10notify_oneEv _ZNSt18condition_variable10notify_allEv
      pthread_once __cxa_guard_acquire __cxa_guard_release __cxa_guard_abort
      syscall sched_yield nanosleep malloc calloc realloc free _Znwm _Znam _ZdlPv _ZdlPvm _ZdaPv _ZdaPvm
      _ZnwmSt11align_val_t _ZdlPvSt11align_val_t _ZdlPvmSt11align_val_t)
    target_link_options(${name} PRIVATE LINKER:--wrap=${function})
  endforeach()
  # Its own copies of inline functions have the points; the harness's do not.
  target_link_options(${name} PRIVATE LINKER:-Bsymbolic)
endfunction()

# tenure_add_subject(NAME [LIBOFFLOAD 22|23|trunk] [LIBOFFLOAD_HEADERS folder] SOURCES...)
# Your runtime and its `tenureSubject` (tenure/subject.h) as libNAME.so, for `tenure --subject`. List
# every source that locks or uses atomics. It is linked with tenure's liboffload of that version, and
# gets <offload/OffloadAPI.h> from the folder, or else one of that version.
function(tenure_add_subject name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LIBOFFLOAD;LIBOFFLOAD_HEADERS" "")
  if(NOT arg_LIBOFFLOAD)
    set(arg_LIBOFFLOAD 22)
  elseif(NOT arg_LIBOFFLOAD MATCHES "^(22|23|trunk)$")
    message(FATAL_ERROR "LIBOFFLOAD is '${arg_LIBOFFLOAD}', but it takes 22, 23 or trunk")
  endif()
  tenure_scheduled_library(${name} ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE Tenure::liboffload-${arg_LIBOFFLOAD})
  # Or a subject that calls none of it, as a first sketch may not, would lose it.
  target_link_options(${name} PRIVATE LINKER:--no-as-needed)
  if(arg_LIBOFFLOAD_HEADERS)
    target_include_directories(${name} SYSTEM PRIVATE ${arg_LIBOFFLOAD_HEADERS})
  elseif(arg_LIBOFFLOAD STREQUAL "22")
    target_link_libraries(${name} PRIVATE Tenure::liboffload-headers)
  else()
    string(REPLACE trunk 24 major ${arg_LIBOFFLOAD})
    target_compile_definitions(${name} PRIVATE TENURE_LIBOFFLOAD_VERSION=${major})
    target_link_libraries(${name} PRIVATE Tenure::liboffload-description)
  endif()
endfunction()
