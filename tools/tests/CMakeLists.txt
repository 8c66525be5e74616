add_test(NAME command_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:tenure-tool>
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
