add_test(NAME command_test
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/command_test.sh $<TARGET_FILE:tenure-tool>)

# These try the command's own logic at length, which a sanitizer would only slow down.
if(NOT TENURE_SANITIZER)
  add_test(NAME campaign_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/campaign_test.sh
    $<TARGET_FILE:tenure-tool> $<TARGET_FILE:quirky-subject>)
  add_test(NAME packages_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/packages_test.sh)
  add_test(NAME slurm_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/slurm_test.sh $<TARGET_FILE:tenure-tool>
    dangling-cache-entry --subject $<TARGET_FILE:tiny-subject> --threads 3 --cases 2000 --keep-going)
  set_tests_properties(slurm_test PROPERTIES SKIP_RETURN_CODE 77)
endif()
