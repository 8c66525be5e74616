foreach(test agreement_test debugger_test driver_test vendors_test)
  add_test(NAME ${test} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${test}.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()
set_tests_properties(debugger_test PROPERTIES SKIP_RETURN_CODE 77)
