tenure_test(sycl_host_test corners_test.cpp host_tasks_test.cpp host_test.cpp
  optional_features_test.cpp USES tenure)
target_compile_options(sycl_host_test PRIVATE ${TENURE_SUBJECT_FLAGS})
add_dependencies(sycl_host_test tenure-mock)
set_tests_properties(sycl_host_test PROPERTIES ENVIRONMENT TENURE_OFFLOAD=mock)

tenure_test(buffer_lifetime_test buffer_lifetime_test.cpp USES tenure)
add_dependencies(buffer_lifetime_test tenure-mock)
set_tests_properties(buffer_lifetime_test PROPERTIES ENVIRONMENT TENURE_OFFLOAD=mock)
target_compile_options(buffer_lifetime_test PRIVATE ${TENURE_SUBJECT_FLAGS})
tenure_test(metered_test buffer_movement_test.cpp command_calls_test.cpp core_limits_test.cpp
  light_kernels_test.cpp USES tenure tenure_mock)
tenure_test(exit_test exit_test.cpp USES tenure)
add_dependencies(exit_test tenure-mock)

if(TARGET tenure-c++)
  tenure_add_search(buffer_lifetime_test CASES 30 ARGS --gtest_brief=1)
  tenure_hw_suite(buffer_lifetime_test COMMAND tests/buffer_lifetime_test
    WITH buffer_lifetime_test tenure)
  set(program ${PROJECT_BINARY_DIR}/tests/buffer_program)
  tenure_sycl_binary(buffer_program ${program} buffer_program.cpp)
  tenure_sycl_test(buffer_program tests/buffer_program WITH buffer_program ${program})
  add_test(NAME buffer_program_swept COMMAND tenure-tool run --sweep -- ${program})

  set(program ${PROJECT_BINARY_DIR}/tests/fast_paths)
  tenure_sycl_binary(fast_paths ${program} fast_paths.cpp)
  tenure_sycl_test(fast_paths tests/fast_paths CASES 3 WITH fast_paths ${program})

  set(program ${PROJECT_BINARY_DIR}/tests/kernel_needs_test)
  tenure_sycl_binary(kernel_needs_test ${program} kernel_needs_test.cpp TARGETS mock
    LINK -lgtest_main -lgtest)
  add_test(NAME kernel_needs_test COMMAND env TENURE_OFFLOAD=mock ${program} --gtest_brief=1)

  set(program ${PROJECT_BINARY_DIR}/tests/shared_objects)
  tenure_sycl_binary(shared_objects ${program} shared_objects.cpp TARGETS mock)
  add_test(NAME shared_objects
    COMMAND tenure-tool fuzz --seed 1 --cases 100 --jobs 1 --out findings -- ${program})

  tenure_add_search(sycl_host_test CASES 30 ARGS --gtest_brief=1)
  tenure_hw_suite(sycl_host_test COMMAND tests/sycl_host_test WITH sycl_host_test tenure)

  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libsycl-external.so)
  tenure_sycl_binary(sycl-external ${library} linking_library.cpp OPTIONS -fPIC LINK -shared)
  set(program ${PROJECT_BINARY_DIR}/tests/sycl_test)
  tenure_sycl_binary(sycl_test ${program}
    accessors_test.cpp bundles_test.cpp kernel_forms_test.cpp kernels_test.cpp linking_test.cpp
    linking_twin.cpp math_test.cpp
    LINK -L${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -lsycl-external -lgtest_main -lgtest)
  add_dependencies(sycl_test sycl-external)
  tenure_sycl_test(sycl_test tests/sycl_test --gtest_brief=1 CASES 3
    WITH sycl_test ${program} ${library})

  # Its sources share many inline functions, and the link must leave each call of one direct.
  if(TENURE_HW_TARGETS MATCHES "sm_")
    add_test(NAME sycl_direct_calls
      COMMAND sh -c [[grep -aq '\.visible \.entry' "$0" && ! grep -aq callprototype "$0"]] ${program})
    # One of its kernels captures a value that is aligned to 64 bytes, which no launch could pass so.
    add_test(NAME sycl_closure_alignment
      COMMAND sh -c [[grep -a -A1 '\.entry' "$0" | grep -aq 'align 16' &&
                      ! grep -a -A1 '\.entry' "$0" | grep -aqE 'align (32|64)']] ${program})
  endif()

  # The same objects instrumented, in which the checks of kernels must find nothing.
  add_custom_command(OUTPUT ${program}_checked DEPENDS ${sycl_test_OBJECTS} tenure-instrument
    COMMAND tenure-c++ --instrument -fsycl-keep-targets=mock ${sycl_test_OBJECTS} -o ${program}_checked
            -L${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -lsycl-external -lgtest_main -lgtest VERBATIM)
  add_custom_target(sycl_instrumented_test ALL DEPENDS ${program}_checked)
  add_dependencies(sycl_instrumented_test sycl_test)
  add_test(NAME sycl_instrumented_test COMMAND tenure-tool run -- ${program}_checked --gtest_brief=1)

  # The same objects with only their SPIR-V, which the mock's Intel device translates and runs.
  if("spirv64" IN_LIST TENURE_HW_TARGETS)
    add_custom_command(OUTPUT ${program}_spirv DEPENDS ${sycl_test_OBJECTS}
      COMMAND tenure-c++ -fsycl-keep-targets=spirv64 ${sycl_test_OBJECTS} -o ${program}_spirv
              -L${CMAKE_LIBRARY_OUTPUT_DIRECTORY} -lsycl-external -lgtest_main -lgtest VERBATIM)
    add_custom_target(sycl_spirv_test ALL DEPENDS ${program}_spirv)
    add_dependencies(sycl_spirv_test sycl_test)
    add_test(NAME sycl_spirv_test COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/spirv_test.sh ${PROJECT_BINARY_DIR})
    set_tests_properties(sycl_spirv_test PROPERTIES SKIP_RETURN_CODE 77)
  endif()

  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libqueue-library.so)
  tenure_sycl_binary(queue-library ${library} queue_library.cpp OPTIONS -fPIC LINK -shared)
  set(program ${PROJECT_BINARY_DIR}/tests/queue_programs)
  tenure_sycl_binary(queue_programs ${program} queue_programs.cpp)
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/queue_programs.sh)
  foreach(how alone run fuzz)
    add_test(NAME queue_programs_${how}
      COMMAND env TENURE_OFFLOAD=mock ${script} ${PROJECT_BINARY_DIR} ${how})
  endforeach()
  tenure_hw_suite(queue_programs COMMAND "runtime/tests/sycl/queue_programs.sh . alone"
    WITH tenure queue_programs queue-library ${program} ${library} ${script})
endif()
