tenure_test(scenario_test format_test.cpp USES tenure_scenarios)
target_include_directories(scenario_test PRIVATE ../src)

tenure_fuzzer(scenario_fuzzer scenario_fuzzer.cpp
  ../src/read.cpp ../src/typos.cpp ../src/words.cpp ../src/write.cpp
  ${PROJECT_SOURCE_DIR}/models/src/declarations.cpp ${PROJECT_SOURCE_DIR}/models/src/script.cpp
  USES tenure_scenarios llvm_headers CORPUS ../library)

if(NOT TENURE_SANITIZER)
  add_subdirectory(../programs programs)
endif()
