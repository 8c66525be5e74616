# tenure_sycl_binary(NAME OUTPUT SOURCES... [TARGETS targets...] [OPTIONS flags...] [LINK flags...])
# A program or library that this build's tenure-c++ makes: for the mock and for the GPUs of the
# bundle, unless TARGETS says otherwise.
function(tenure_sycl_binary name output)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "TARGETS;OPTIONS;LINK")
  if(NOT arg_TARGETS)
    set(arg_TARGETS mock ${TENURE_HW_TARGETS})
  endif()
  list(JOIN arg_TARGETS , targets)
  set(objects "")
  foreach(source ${arg_UNPARSED_ARGUMENTS})
    set(object ${CMAKE_CURRENT_BINARY_DIR}/${name}.${source}.o)
    add_custom_command(OUTPUT ${object} DEPFILE ${object}.d DEPENDS ${source} tenure-c++
      COMMAND tenure-c++ -fsycl-targets=${targets} -Wall -Wextra -Werror ${arg_OPTIONS}
              -MD -MF ${object}.d -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${object}
      VERBATIM)
    list(APPEND objects ${object})
  endforeach()
  cmake_path(GET output PARENT_PATH folder)
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${output} DEPENDS ${objects}
    COMMAND tenure-c++ ${objects} ${arg_LINK} -o ${output} VERBATIM)
  add_custom_target(${name} ALL DEPENDS ${output})
  set(${name}_OBJECTS ${objects} PARENT_SCOPE)

  # Never built: it tells clang-tidy how to read the sources.
  add_library(${name}-lint OBJECT EXCLUDE_FROM_ALL ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${name}-lint PROPERTIES CXX_STANDARD 17)
  list(REMOVE_ITEM arg_OPTIONS --instrument)
  target_compile_options(${name}-lint PRIVATE -Wno-conversion -Xclang -fsycl-is-host ${arg_OPTIONS})
  target_link_libraries(${name}-lint PRIVATE tenure_headers)
endfunction()

# tenure_sycl_test(NAME COMMAND... WITH items... [CASES n])
# Runs the command, from the top of the build, on the mock; searches it, by default for 40 cases;
# and lists it for GPU runners.
function(tenure_sycl_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CASES WITH)
  if(NOT arg_CASES)
    set(arg_CASES 40)
  endif()
  add_test(NAME ${name}_search COMMAND tenure-tool fuzz --seed 1 --cases ${arg_CASES} --jobs 1
    --out findings/${name} -- ${arg_UNPARSED_ARGUMENTS} WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  add_test(NAME ${name} COMMAND env TENURE_OFFLOAD=mock ${arg_UNPARSED_ARGUMENTS}
    WORKING_DIRECTORY ${PROJECT_BINARY_DIR})
  list(JOIN arg_UNPARSED_ARGUMENTS " " command)
  tenure_hw_suite(${name} COMMAND "${command}" WITH tenure ${arg_WITH})
endfunction()
