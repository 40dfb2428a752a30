cmake_minimum_required(VERSION 3.20)
project(shop CXX)

add_library(shop src/prices.cpp)
target_include_directories(shop PUBLIC src)

enable_testing()
find_package(GTest REQUIRED)

add_executable(prices_test tests/prices_test.cpp)
target_link_libraries(prices_test shop GTest::gtest_main)
add_test(NAME prices COMMAND prices_test)

add_executable(shipping_test tests/shipping_test.cpp)
target_link_libraries(shipping_test shop)
add_test(NAME shipping COMMAND shipping_test)
