tenure_test(scenario_test format_test.cpp library_pages_test.cpp USES tenure_scenarios)
target_include_directories(scenario_test PRIVATE ../src)

tenure_scheduled_library(quirky-subject quirky_subject.cpp)
target_include_directories(quirky-subject PRIVATE ../include)
target_link_libraries(quirky-subject PRIVATE tenure_mock tenure_base)

tenure_fuzzer(scenario_fuzzer scenario_fuzzer.cpp
  ../src/format/read.cpp ../src/format/words.cpp ../src/format/write.cpp
  ${PROJECT_SOURCE_DIR}/models/src/declarations.cpp ${PROJECT_SOURCE_DIR}/models/src/script.cpp
  USES tenure_scenarios llvm_headers CORPUS ../library)

if(NOT TENURE_SANITIZER)
  add_subdirectory(../programs programs)
endif()
