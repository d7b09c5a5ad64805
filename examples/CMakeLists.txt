# The C and C++ examples, against an installed library:
#   cmake -S examples -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build
cmake_minimum_required(VERSION 3.13)
project(nrbm_examples C CXX)
set(CMAKE_C_STANDARD 99)
set(CMAKE_CXX_STANDARD 11)

find_package(nrbm 0.2 REQUIRED)
find_package(Threads REQUIRED)

add_executable(predict c/predict.c)
target_link_libraries(predict nrbm::nrbm)

add_executable(explain cpp/explain.cpp)
target_link_libraries(explain nrbm::nrbm)

add_executable(parts cpp/parts.cpp)
target_link_libraries(parts nrbm::static)

add_executable(ward cpp/ward.cpp)
target_link_libraries(ward nrbm::static Threads::Threads)
