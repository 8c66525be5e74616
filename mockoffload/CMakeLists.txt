tenure_part(tenure_mock
  src/addresses.cpp src/books.cpp src/breaches.cpp src/code.cpp src/faults.cpp src/layer.cpp
  src/ledger.cpp
  src/light_code.cpp src/light_image.cpp src/mock.cpp src/native_code.cpp src/process_mock.cpp
  src/recorder.cpp src/streams.cpp
  USES tenure_headers tenure_models Boost::headers Threads::Threads ${CMAKE_DL_LIBS})

add_library(tenure-mock MODULE src/plugin.cpp)
target_link_libraries(tenure-mock PRIVATE tenure_mock tenure)

add_subdirectory(dropin)
