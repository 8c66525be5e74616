add_library(tenure_scheduler_headers INTERFACE)
target_include_directories(tenure_scheduler_headers INTERFACE include)

tenure_part(tenure_scheduler
  src/accesses.cpp src/atomics.cpp src/blocks.cpp src/choice_log.cpp src/clock.cpp src/happens_before.cpp
  src/heap.cpp src/libraries.cpp src/nearby_strategy.cpp src/pct.cpp src/site_priority.cpp
  src/random_strategy.cpp src/random_walk.cpp src/sanitizers.cpp src/scheduler.cpp
  src/stack_log.cpp src/transcript.cpp
  USES rapidcheck Threads::Threads)

# With this, instrumented code runs alone. Under the scheduler, the hooks' callbacks come first.
add_library(tenure-instrument SHARED instrument/alone.cpp instrument/callbacks.cpp)
target_link_libraries(tenure-instrument PRIVATE tenure_scheduler_headers)
target_compile_options(tenure-instrument PRIVATE -mcx16)
target_link_options(tenure-instrument PRIVATE LINKER:--as-needed INTERFACE LINKER:-z,now)

set(hooks hooks/hook.cpp hooks/instrumented.cpp hooks/locks.cpp hooks/waits.cpp instrument/callbacks.cpp)

# The hooks as a subject calls them. The program that loads the subject exports them.
add_library(tenure_subject_hooks STATIC ${hooks} hooks/subject.cpp hooks/subject_heap.cpp)
target_compile_options(tenure_subject_hooks PRIVATE -mcx16)
target_link_libraries(tenure_subject_hooks PUBLIC tenure_scheduler)
target_link_options(tenure_subject_hooks INTERFACE
  LINKER:--export-dynamic-symbol=__wrap_*,--export-dynamic-symbol=tenureAtomicPoint
  LINKER:--export-dynamic-symbol=__tsan_*,--export-dynamic-symbol=Annotate*,--undefined=__tsan_init
  LINKER:--undefined-glob=__wrap_*)

# The scheduler as a library that is preloaded into a program. That has no sanitizer's runtime.
if(TENURE_SANITIZER)
  return()
endif()
add_library(tenure-scheduler MODULE ${hooks}
  preload/case.cpp preload/memory.cpp preload/probe.cpp preload/server.cpp preload/threads.cpp
  preload/machine.cpp preload/memory_errors.cpp)
set_target_properties(tenure-scheduler PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenure)
target_compile_definitions(tenure-scheduler PRIVATE TENURE_PRELOAD)
target_compile_options(tenure-scheduler PRIVATE -ftls-model=initial-exec -fno-builtin -mcx16)
target_link_libraries(tenure-scheduler PRIVATE tenure_scheduler)
# It has its own copy of the C++ library, so that a program may have any other, or none. Where
# a hook replaces a function of that copy, the hook comes first.
target_link_options(tenure-scheduler PRIVATE -static-libstdc++
  LINKER:-z,initfirst,-z,now,--as-needed,--exclude-libs=ALL,--allow-multiple-definition
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)
