# The C library as part of another project, by add_subdirectory or FetchContent. It needs cargo.
# It defines nrbm::static, and nrbm::nrbm, which on Linux is shared if BUILD_SHARED_LIBS is on.
cmake_minimum_required(VERSION 3.18)
file(STRINGS Cargo.toml version REGEX "^version = ")
string(REGEX MATCH "[0-9.]+" version "${version}")
project(nrbm VERSION ${version} LANGUAGES C)

option(NRBM_FIT "Include nrbm_fit, which a target with no operating system never has" ON)
option(NRBM_ANALYSIS "Include nrbm_evaluate, nrbm_validate and nrbm_stability, and so nrbm_fit" OFF)
option(NRBM_PANIC_HANDLER "Give firmware a Rust panic handler, which calls nrbm_on_panic" ON)
set(NRBM_RUST_TARGET "" CACHE STRING "Rust's name of the target; by default the C compiler's")
set(NRBM_CARGO_FLAGS "" CACHE STRING "A list of further arguments for cargo")
set(NRBM_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/cargo" CACHE PATH "Where cargo builds")
find_program(NRBM_CARGO cargo HINTS "$ENV{CARGO_HOME}/bin" "$ENV{HOME}/.cargo/bin"
  NO_CMAKE_FIND_ROOT_PATH REQUIRED)

set(target "${NRBM_RUST_TARGET}")
include(ffi/package/rust-target.cmake)
if(NOT target AND (CMAKE_CROSSCOMPILING OR CMAKE_C_FLAGS MATCHES "-m32"))
  nrbm_rust_target(target)
  if(NOT target)
    message(FATAL_ERROR "nrbm cannot tell what the C compiler builds for: set NRBM_RUST_TARGET")
  endif()
elseif(NOT target AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # To CMake, musl-gcc on a system with glibc is no cross compiler.
  nrbm_rust_target(found)
  execute_process(COMMAND "${NRBM_CARGO}" -vV OUTPUT_VARIABLE about_cargo)
  if(found MATCHES "musl" AND NOT about_cargo MATCHES "host: [^\n]*musl")
    set(target "${found}")
  endif()
endif()

set(profile release)
set(features std)
if(target MATCHES "-none")
  set(profile embedded)
  set(features "")
  if(NRBM_PANIC_HANDLER)
    set(features panic-handler)
  endif()
  set(system_libraries -Wl,--gc-sections)
else()
  if(NRBM_ANALYSIS)
    set(features analysis)
  elseif(NRBM_FIT)
    set(features fit)
  endif()
  if(WIN32)
    set(system_libraries kernel32 ntdll userenv ws2_32 dbghelp)
  elseif(target MATCHES "android")
    # Threads are part of its C library.
    set(system_libraries log m dl)
  else()
    set(system_libraries pthread m ${CMAKE_DL_LIBS})
  endif()
  if(NOT (MSVC OR APPLE))
    list(APPEND system_libraries -Wl,--gc-sections)
  endif()
endif()

set(archive libnrbm_ffi.a)
if(MSVC)
  set(archive nrbm_ffi.lib)
endif()
get_filename_component(archive "${NRBM_TARGET_DIR}/${target}/${profile}/${archive}" ABSOLUTE)
if(target)
  set(target_flag --target ${target})
endif()
# This always runs, since only cargo knows what is out of date.
add_custom_target(nrbm_cargo
  COMMAND "${NRBM_CARGO}" rustc --manifest-path "${CMAKE_CURRENT_SOURCE_DIR}/ffi/Cargo.toml" --locked
    --profile ${profile} --no-default-features "--features=${features}" --crate-type staticlib
    --target-dir "${NRBM_TARGET_DIR}" ${target_flag} ${NRBM_CARGO_FLAGS}
  BYPRODUCTS "${archive}" USES_TERMINAL VERBATIM)

if(WIN32 OR APPLE)
  add_library(nrbm_static INTERFACE)
  target_link_libraries(nrbm_static INTERFACE "${archive}")
else()
  # One object with only nrbm_* left global, as install.sh makes it.
  file(STRINGS include/nrbm.h roots REGEX "^(nrbm_status |const char \\*)nrbm_")
  string(REGEX MATCHALL "nrbm_[a-z0-9_]+\\(" roots "${roots}")
  list(TRANSFORM roots REPLACE "(.+)\\(" "--undefined=\\1")
  if(target MATCHES "^riscv32")
    set(emulation -m elf32lriscv)
  elseif(target MATCHES "^i686")
    set(emulation -m elf_i386)
  endif()
  if(CMAKE_LINKER MATCHES "lld[^/]*$")
    # It learns the machine from an object that it has loaded, and has no default.
    list(APPEND emulation --whole-archive)
  endif()
  if(NOT target MATCHES "-none")
    set(strip --strip-unneeded)
  endif()
  set(object "${CMAKE_CURRENT_BINARY_DIR}/nrbm.o")
  add_custom_command(OUTPUT "${object}"
    COMMAND "${CMAKE_OBJCOPY}" -R .llvmbc -R .llvmcmd -R .group --strip-debug --wildcard
      --weaken-symbol=__x86.get_pc_thunk.*
      "--localize-symbols=${CMAKE_CURRENT_SOURCE_DIR}/ffi/package/from-libc.txt" "${archive}" all.a
    COMMAND "${CMAKE_LINKER}" ${emulation} -r --unique --gc-sections ${roots} all.a -o "${object}"
    COMMAND "${CMAKE_OBJCOPY}" ${strip} --wildcard --keep-global-symbol=nrbm_* "${object}"
    DEPENDS "${archive}" VERBATIM)
  add_library(nrbm_static STATIC "${object}")
  set_target_properties(nrbm_static PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME nrbm)
endif()
add_dependencies(nrbm_static nrbm_cargo)
target_include_directories(nrbm_static INTERFACE include)
target_link_libraries(nrbm_static INTERFACE ${system_libraries})
add_library(nrbm::static ALIAS nrbm_static)

if(BUILD_SHARED_LIBS AND object AND NOT target MATCHES "-none")
  add_library(nrbm_shared SHARED "${object}")
  set_target_properties(nrbm_shared PROPERTIES LINKER_LANGUAGE C OUTPUT_NAME nrbm SOVERSION 1)
  add_dependencies(nrbm_shared nrbm_static)
  target_include_directories(nrbm_shared INTERFACE include)
  target_link_libraries(nrbm_shared PRIVATE ${system_libraries})
  add_library(nrbm::nrbm ALIAS nrbm_shared)
else()
  add_library(nrbm::nrbm ALIAS nrbm_static)
endif()
