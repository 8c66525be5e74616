# Language, warnings and sanitizers for every target.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^22\\.")
  message(FATAL_ERROR "tenure needs clang 22: configure a new build folder with "
                      "-DCMAKE_CXX_COMPILER=clang++-22")
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-missing-designated-field-initializers
                    $<$<BOOL:${TENURE_WERROR}>:-Werror> -ffunction-sections -fdata-sections)
# Inside another project the C compiler may be GCC, which does not find lld-22.
add_link_options($<$<NOT:$<LINK_LANG_AND_ID:C,GNU>>:-fuse-ld=lld> LINKER:--gc-sections)

if(TENURE_SANITIZER STREQUAL "address")
  set(TENURE_ADDRESS_FLAGS -fsanitize=address,undefined -fno-sanitize=vptr,function
                           -fno-sanitize-recover=all -fno-omit-frame-pointer -D_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=address,undefined)
elseif(TENURE_SANITIZER STREQUAL "thread")
  message(STATUS "TENURE_SANITIZER=thread gives a plain build, whose search finds data races itself")
  set(TENURE_SANITIZER "")
elseif(TENURE_SANITIZER)
  message(FATAL_ERROR "TENURE_SANITIZER is '${TENURE_SANITIZER}', but it takes address or thread")
endif()
add_compile_options(${TENURE_ADDRESS_FLAGS})
