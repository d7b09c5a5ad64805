#!/usr/bin/env bash
# Runs firmware on an emulated board, and exits with its status.
#   run.sh cortex-m4f|cortex-m0plus|rv32 IMAGE.elf [QEMU ARGUMENT...]
set -euo pipefail

case $1 in
  cortex-m4f) machine=(qemu-system-arm -M mps2-an386) ;;
  # qemu has no Cortex-M0+. This board's Cortex-M0 has the same instructions.
  cortex-m0plus) machine=(qemu-system-arm -M microbit
    -global nrf51-soc.flash-size=0x200000 -global nrf51-soc.sram-size=0x40000) ;;
  rv32) machine=(qemu-system-riscv32 -M virt -bios none) ;;
  *) echo "the boards are cortex-m4f, cortex-m0plus and rv32" >&2 && exit 2 ;;
esac

exec "${machine[@]}" -display none -monitor none -serial none -chardev stdio,id=out \
  -semihosting-config enable=on,target=native,chardev=out -kernel "${@:2}"
