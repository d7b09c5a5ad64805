# A project that builds nrbm as a part of itself. With FETCH it does so through FetchContent.
cmake_minimum_required(VERSION 3.18)
project(consumer C)
get_filename_component(repository ../.. ABSOLUTE)

if(FETCH)
  include(FetchContent)
  FetchContent_Declare(nrbm SOURCE_DIR "${repository}")
  FetchContent_MakeAvailable(nrbm)
else()
  add_subdirectory("${repository}" nrbm)
endif()

if(CMAKE_CROSSCOMPILING)
  set(boards "${repository}/examples/firmware")
  add_executable(predict "${boards}/predict.c" "${boards}/bare.c" "${boards}/cortex-m4f/board.c")
  target_include_directories(predict PRIVATE "${MODEL_FOLDER}")
  target_link_options(predict PRIVATE -nostartfiles -Wl,-z,noexecstack
    "-T${boards}/cortex-m4f/memory.ld" "-T${boards}/sections.ld")
else()
  add_executable(predict "${repository}/examples/c/predict.c")
endif()
target_link_libraries(predict nrbm::nrbm)
