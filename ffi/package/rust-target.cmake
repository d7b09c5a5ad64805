# Sets `result` to Rust's name of the target that the C compiler builds for, read from its macros.
function(nrbm_rust_target result)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
  get_directory_property(options COMPILE_OPTIONS)
  list(FILTER options INCLUDE REGEX "^-m")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND options "--target=${CMAKE_C_COMPILER_TARGET}")
  endif()
  file(WRITE "${CMAKE_CURRENT_BINARY_DIR}/empty.c" "")
  execute_process(
    COMMAND "${CMAKE_C_COMPILER}" ${flags} ${options} -dM -E "${CMAKE_CURRENT_BINARY_DIR}/empty.c"
    OUTPUT_VARIABLE macros ERROR_QUIET)

  # Each rule is the macros that must be defined, then the target. The first to match is taken.
  set(rules
    "__linux__ __aarch64__ aarch64-unknown-linux-gnu"
    "__linux__ __x86_64__ x86_64-unknown-linux-gnu"
    "__linux__ __i386__ i686-unknown-linux-gnu"
    "__linux__ __ARM_ARCH_7A__ __ARM_PCS_VFP armv7-unknown-linux-gnueabihf"
    "__linux__ __riscv __LP64__ riscv64gc-unknown-linux-gnu"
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
  message(FATAL_ERROR "nrbm cannot tell what the C compiler builds for: set NRBM_RUST_TARGET")
endfunction()
