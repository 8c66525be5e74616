# A program without a sanitizer's runtime cannot load a checker that was built with one.
if(TENURE_SANITIZER)
  return()
endif()

set(client ${PROJECT_SOURCE_DIR}/checker/tests)
foreach(api ${TENURE_APIS})
  tenure_add_subject(client-subject-${api} client_subject.cpp ${client}/client.cpp LIBOFFLOAD ${api})
  target_include_directories(client-subject-${api} PRIVATE ${client})
  target_compile_options(client-subject-${api} PRIVATE -O0)
  add_test(NAME parity_${api}_test
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/parity_test.sh $<TARGET_FILE:tenure-tool> ${api}
            $<TARGET_FILE:client-${api}> $<TARGET_FILE:client-subject-${api}>
            ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/kernels/x86_64)
endforeach()
