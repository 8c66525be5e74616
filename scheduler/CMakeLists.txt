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
