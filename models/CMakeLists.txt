tenure_part(tenure_models
  src/catalogue.cpp src/census.cpp src/declarations.cpp src/judge.cpp src/lives.cpp src/programs.cpp
  src/rule.cpp src/script.cpp src/settling.cpp src/steps.cpp src/verdicts.cpp src/work.cpp
  USES fmt::fmt)
target_link_libraries(tenure_models PRIVATE Boost::headers)
