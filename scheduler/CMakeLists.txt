add_library(tenure_scheduler_headers INTERFACE)
target_include_directories(tenure_scheduler_headers INTERFACE include)

tenure_part(tenure_scheduler
  src/choice_log.cpp src/clock.cpp src/heap.cpp src/nearby_strategy.cpp src/pct.cpp
  src/random_strategy.cpp src/random_walk.cpp src/sanitizers.cpp src/scheduler.cpp
  src/stack_log.cpp src/transcript.cpp
  USES rapidcheck Threads::Threads)

# The hooks as a subject calls them. The program that loads the subject exports them.
add_library(tenure_subject_hooks STATIC hooks/hook.cpp hooks/locks.cpp hooks/subject.cpp hooks/waits.cpp)
target_link_libraries(tenure_subject_hooks PUBLIC tenure_scheduler)
target_link_options(tenure_subject_hooks INTERFACE
  LINKER:--export-dynamic-symbol=__wrap_*,--export-dynamic-symbol=tenureAtomicPoint
  LINKER:--undefined-glob=__wrap_*)

# The scheduler as a library that is preloaded into a program. That has no sanitizer's runtime.
if(TENURE_SANITIZER)
  return()
endif()
add_library(tenure-scheduler MODULE
  hooks/hook.cpp hooks/locks.cpp hooks/waits.cpp
  preload/case.cpp preload/memory.cpp preload/probe.cpp preload/server.cpp preload/threads.cpp
  preload/machine.cpp)
set_target_properties(tenure-scheduler PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tenure)
target_compile_definitions(tenure-scheduler PRIVATE TENURE_PRELOAD)
target_compile_options(tenure-scheduler PRIVATE -ftls-model=initial-exec -fno-builtin)
target_link_libraries(tenure-scheduler PRIVATE tenure_scheduler)
# It has its own copy of the C++ library, so that a program may have any other, or none. Where
# a hook replaces a function of that copy, the hook comes first.
target_link_options(tenure-scheduler PRIVATE -static-libstdc++
  LINKER:-z,initfirst,-z,now,--as-needed,--exclude-libs=ALL,--allow-multiple-definition
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/preload/exports.map)
