tenure_part(tenure_scenarios src/read.cpp src/scenario.cpp src/typos.cpp src/words.cpp src/write.cpp
  USES tenure_mock tenure_base)
target_link_libraries(tenure_scenarios PRIVATE llvm_object)
