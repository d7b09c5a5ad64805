# Sets `result` to Rust's name of the target that the C compiler builds for, read from its macros.
# It is empty if no rule fits.
function(nrbm_rust_target result)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-m")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND options "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND options "--sysroot=${CMAKE_SYSROOT}")
  endif()
  # musl has no macro. It is known by the compiler's name for its target, or by its features.h.
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/system.c" [[
#if defined(__linux__) && defined(__has_include)
#if __has_include(<features.h>)
#include <features.h>
#endif
#endif
#if !defined(__linux__) || defined(__ANDROID__) || defined(__UCLIBC__) || defined(__OHOS__)
#elif defined(NAMED_MUSL) || (defined(_FEATURES_H) && !defined(__GLIBC__))
#define MUSL 1
#else
#define GLIBC 1
#endif
]])
  set(compiler "${CMAKE_C_COMPILER}" ${flags} ${options})
  execute_process(COMMAND ${compiler} -dumpmachine OUTPUT_VARIABLE machine ERROR_QUIET)
  if(machine MATCHES "musl")
    list(APPEND compiler -DNAMED_MUSL)
  endif()
  execute_process(COMMAND ${compiler} -dM -E "${CMAKE_CURRENT_BINARY_DIR}/system.c"
    OUTPUT_VARIABLE macros ERROR_QUIET)

  # Each rule is the macros that must be defined, then the target. The first to match is taken.
  set(rules
    "__ANDROID__ __aarch64__ aarch64-linux-android"
    "__ANDROID__ __x86_64__ x86_64-linux-android"
    "__ANDROID__ __i386__ i686-linux-android"
    "__ANDROID__ __ARM_ARCH_7A__ armv7-linux-androideabi"
    "MUSL __aarch64__ aarch64-unknown-linux-musl"
    "MUSL __x86_64__ x86_64-unknown-linux-musl"
    "MUSL __i386__ i686-unknown-linux-musl"
    "MUSL __ARM_ARCH_7A__ __ARM_PCS_VFP armv7-unknown-linux-musleabihf"
    "MUSL __riscv __LP64__ riscv64gc-unknown-linux-musl"
    "GLIBC __aarch64__ aarch64-unknown-linux-gnu"
    "GLIBC __x86_64__ x86_64-unknown-linux-gnu"
    "GLIBC __i386__ i686-unknown-linux-gnu"
    "GLIBC __ARM_ARCH_7A__ __ARM_PCS_VFP armv7-unknown-linux-gnueabihf"
    "GLIBC __riscv __LP64__ riscv64gc-unknown-linux-gnu"
    "__MINGW64__ __x86_64__ x86_64-pc-windows-gnu"
    "__ARM_ARCH_6M__ thumbv6m-none-eabi"
    "__ARM_ARCH_7M__ thumbv7m-none-eabi"
    "__ARM_ARCH_7EM__ __ARM_PCS_VFP thumbv7em-none-eabihf"
    "__ARM_ARCH_7EM__ thumbv7em-none-eabi"
    "__ARM_ARCH_8M_BASE__ thumbv8m.base-none-eabi"
    "__ARM_ARCH_8M_MAIN__ __ARM_PCS_VFP thumbv8m.main-none-eabihf"
    "__ARM_ARCH_8M_MAIN__ thumbv8m.main-none-eabi"
    "__riscv_float_abi_single __riscv_atomic __riscv_compressed riscv32imafc-unknown-none-elf"
    "__riscv_float_abi_soft __riscv_atomic __riscv_compressed riscv32imac-unknown-none-elf"
    "__riscv_float_abi_soft __riscv_mul __riscv_compressed riscv32imc-unknown-none-elf")
  foreach(rule IN LISTS rules)
    string(REPLACE " " ";" needed "${rule}")
    list(POP_BACK needed target)
    foreach(name IN LISTS needed)
      if(NOT macros MATCHES "#define ${name} ")
        set(target "")
      endif()
    endforeach()
    if(target AND NOT (target MATCHES "^riscv32" AND CMAKE_SIZEOF_VOID_P EQUAL 8))
      set(${result} "${target}" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${result} "" PARENT_SCOPE)
endfunction()
