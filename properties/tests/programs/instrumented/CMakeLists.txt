# Instrumented programs: with g++ as pkg-config says, and with clang through tenure_instrument.
set(folder ${PROJECT_BINARY_DIR}/tests/programs)
add_library(prebuilt SHARED prebuilt.cpp)
set_target_properties(prebuilt PROPERTIES CXX_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${folder})

set(programs "")
foreach(name litmus mistakes ordered)
  add_custom_command(OUTPUT ${folder}/${name}-gcc DEPENDS ${name}.cpp prebuilt.h VERBATIM
    COMMAND sh -c [["$@" $(pkg-config --cflags --libs "$0")]] ${PROJECT_BINARY_DIR}/lib/pkgconfig/tenure-instrument.pc
            ${TENURE_GXX} -std=c++20 -O1 -g -Wall -Wextra -Werror ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cpp
            -L${folder} -lprebuilt -Wl,-rpath,${folder} -o ${folder}/${name}-gcc)
  list(APPEND programs ${folder}/${name}-gcc)

  add_executable(${name}-clang ${name}.cpp)
  target_link_libraries(${name}-clang PRIVATE prebuilt)
  target_compile_options(${name}-clang PRIVATE -O0)
  set_target_properties(${name}-clang PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
  tenure_instrument(${name}-clang)
endforeach()
set_target_properties(litmus-clang PROPERTIES EXCLUDE_FROM_ALL ON) # It is there for clang-tidy.
add_custom_target(instrumented-programs ALL DEPENDS ${programs})
add_dependencies(instrumented-programs prebuilt tenure-instrument)

foreach(part litmus memory)
  add_test(NAME program_${part}_test
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh $<TARGET_FILE:tenure-tool> ${folder})
endforeach()
