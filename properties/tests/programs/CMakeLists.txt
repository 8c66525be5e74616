# Programs for the search, built as a user's might be: by g++, with nothing of tenure's.
find_program(TENURE_GXX g++ REQUIRED)
set(folder ${PROJECT_BINARY_DIR}/tests/programs)
file(MAKE_DIRECTORY ${folder})
set(example ${PROJECT_SOURCE_DIR}/examples/program/unload_race.cpp)
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
set(flags_plugin -shared -fPIC -fno-gnu-unique)
set(flags_loader-lock -rdynamic)
set(flags_offload -isystem${LLVM_INCLUDE_DIRS} ${LLVM_LIBRARY_DIR}/libLLVMOffload.so)
set(programs "")
foreach(source ${sources} ${example})
  cmake_path(GET source STEM name)
  add_custom_command(OUTPUT ${folder}/${name} DEPENDS ${source} mended.h VERBATIM
    COMMAND ${TENURE_GXX} -std=c++20 -O1 -g1 -Wall -Wextra -Werror ${source} ${flags_${name}} -o ${folder}/${name})
  list(APPEND programs ${folder}/${name})
endforeach()
add_custom_target(searched-programs ALL DEPENDS ${programs})

# Never built: it tells clang-tidy how to read the sources.
add_library(searched-programs-lint OBJECT EXCLUDE_FROM_ALL ${sources} ${example})
target_link_libraries(searched-programs-lint PRIVATE llvm_headers)

foreach(part bugs waits commands)
  add_test(NAME program_${part}_test
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/${part}_test.sh $<TARGET_FILE:tenure-tool> ${folder})
endforeach()

add_subdirectory(instrumented)
