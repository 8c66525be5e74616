tenure_test(executor_test library_pages_test.cpp USES tenure_executor)
target_include_directories(executor_test PRIVATE ../src)

tenure_scheduled_library(quirky-subject quirky_subject.cpp)
target_include_directories(quirky-subject PRIVATE ../include)
target_link_libraries(quirky-subject PRIVATE tenure_mock tenure_base)
