tenure_part(tenure_models
  src/buffer_uses.cpp src/buffers.cpp src/command_failures.cpp
  src/batch_end.cpp src/commands.cpp src/declarations.cpp src/live_objects.cpp src/lives.cpp src/loaded_images.cpp
  src/model.cpp src/name_rules.cpp src/outcomes.cpp src/pending_work.cpp src/programs.cpp src/rule.cpp src/script.cpp
  src/faults.cpp src/queries.cpp src/steps.cpp src/work.cpp
  USES fmt::fmt)
target_link_libraries(tenure_models PRIVATE Boost::headers)
# Boost.MSM makes this one source far slower to compile than all the others together, and it seldom
# changes. Its tables are built once a process, so it needs neither speed nor debug information.
set_source_files_properties(src/lives.cpp PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "-O1;-g0")
