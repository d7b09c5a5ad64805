#!/usr/bin/env bash
# Links firmware for one of the boards here.
#   build.sh cortex-m4f|cortex-m0plus|rv32 OUTPUT.elf SOURCE.c [LIBRARY.a] [COMPILER ARGUMENT...]
set -euo pipefail
here=$(dirname "$0")
board=$1 output=$2
shift 2

case $board in
  cortex-m4f) cc=(arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16) ;;
  cortex-m0plus) cc=(arm-none-eabi-gcc -mcpu=cortex-m0plus -mthumb) ;;
  # Its code on the other board, which has a timer to count instructions with.
  cortex-m0plus-counted) cc=(arm-none-eabi-gcc -mcpu=cortex-m0plus -mthumb) board=cortex-m4f ;;
  rv32) cc=(riscv64-unknown-elf-gcc -march=rv32imac -mabi=ilp32 --specs=picolibc.specs) ;;
  *) echo "the boards are cortex-m4f, cortex-m0plus and rv32" >&2 && exit 2 ;;
esac

"${cc[@]}" -std=c99 -Os -Wall -Wextra -pedantic -Werror -ffunction-sections -fdata-sections \
  -I "$here" -I "$here/../../include" -nostartfiles -T "$here/$board/memory.ld" \
  -T "$here/sections.ld" -Wl,--gc-sections,-z,noexecstack \
  "$here/bare.c" "$here/$board/board.c" "$@" -o "$output"
